default_filters:
  location: 東京都  # my territory
display:
  language: ja
  results_per_page: 20
