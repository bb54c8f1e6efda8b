# Defaults for your searches. A flag overrides one; --no-personal ignores them all.
# Remove the # before the lines that you want.

# default_filters:       # any filter flag, with _ for -
#   location: 東京都
#   max_employees: 100
#   companies_only: true

# display:
#   language: ja         # ja, en or zh
#   results_per_page: 50

# history: false         # keep no query history
# recall: false          # the hook adds no notes to your prompts
