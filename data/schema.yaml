# The company record. One entry here gives a field its headers, its place in the front matter and
# the index, and --where, --sort, --group-by and --fields. After a change, run `company build`.
#
# type           text, list, category, tags, flag, count, yen, score, month, date, phone,
#                postal_code, number (a corporate number), or another of corpus/fields/__init__.py
# label          the Japanese heading; it and the field's name are read as headers, like the aliases
# loose          headers that name the field only where a file has no better one for it
# noun           what a note calls it, if not by its name
# score          points towards dr_score when the field is known and the input gives no score
# bands          where each band of --group-by starts
# choices        the only values allowed; the first is the default
# means_yes      a flag's words beside yes, はい, あり and their like; means_no likewise
# usually_above  of an amount: a column of smaller bare figures is not taken for yen (100000)
# stated_by      a source that gives the field if the company has any of its usual values
# hides_company  a company that has it is left out of a search that does not ask for it
# estimated_from the field from which the index estimates it, where no source states it

corporate_number:
  type: key
  label: 法人番号
  aliases: [提出者法人番号, 法人番号13桁, houjin_bangou]
  loose: [インボイス登録番号, 適格請求書発行事業者登録番号, 登録番号]
name:
  type: name
  label: 企業名
  aliases: [会社名, 商号, 社名, 法人名, 商号または名称, 商号又は名称, 提出者名, 企業名称, company, company_name,
            公司名称, 企业名称]
  loose: [新社名, 新商号, 取引先名, account_name, 名称, name, 顧客名]
kana:
  type: text
  label: 企業名カナ
  aliases: [会社名カナ, カナ商号, 商号カナ, 法人名ふりがな, 商号または名称カナ, 提出者名ヨミ]
  loose: [フリガナ, ふりがな, カナ, 読み, ヨミ]
  score: 2
name_en:
  type: text
  label: 英語名
  aliases: [英文社名, 英文名, 法人名英語, 商号または名称英字, 提出者名英字, english_name]
  score: 3
former_names:
  type: list
  label: 旧商号
  aliases: [旧社名, 旧名称]
legal_form:
  type: legal_form
  stated_by: register
  label: 法人格
  aliases: [会社形態, 法人種別]
prefecture:
  type: prefecture
  stated_by: register
  label: 都道府県
  aliases: [都道府県名, state_province]
city:
  type: city
  label: 市区町村
  aliases: [市区町村名, 市区町村郡, 市町村, 市区郡]
address:
  type: address
  label: 住所
  aliases: [所在地, 本社所在地, 本店所在地, 本社住所, 会社住所, 登記住所, location, 地址]
  loose: [住所1, 所在地1, 新住所, 新所在地]
  score: 10
postal_code:
  type: postal_code
  label: 郵便番号
  aliases: [〒, zip, zip_code, postcode, zip_postal_code]
industry:
  type: main_industry
  estimated_from: name
  label: 業種
  aliases: [業界, 提出者業種, 業種名, 行业]
  score: 10
sub_industry:
  type: industry
  label: 細分業種
  aliases: [業種小分類, 細分類]
  score: 5
employees:
  type: count
  estimated_from: insured
  noun: headcount
  label: 従業員数
  aliases: [従業員, 社員数, 従業者数, 従業員総数, 総従業員数, employee_count, number_of_employees, headcount, 员工数]
  score: 15
  bands: [0, 10, 50, 100, 300, 1000]
capital_yen:
  type: yen
  label: 資本金
  aliases: [capital, 資本金額, 資本金の額]
  score: 10
  bands: [0, 3000000, 10000000, 50000000, 100000000, 1000000000]
founded:
  type: founding
  estimated_from: registered
  noun: exact founding date
  label: 設立日
  aliases: [設立, 設立年月日, 設立年月, 設立年, founded_date, established]
  score: 5
  bands: [0, 1950, 1980, 1990, 2000, 2010, 2020]
funding_stage:
  type: category
  label: 資金調達段階
  aliases: [資金調達ステージ, 調達ステージ]
  score: 5
status:
  type: category
  label: 収集状況
  choices: [seed, crawled, enriched]
dr_score:
  type: score
  label: DRスコア
website:
  type: website
  estimated_from: site_contacts
  label: ウェブサイト
  aliases: [url, webサイト, webサイトurl, ホームページ, 企業ホームページ, 会社url, hp, web, homepage]
  score: 5
representative:
  type: text
  label: 代表者
  aliases: [代表者名, 代表者名称, 法人代表者名]
  score: 5
closed:
  type: closure
  noun: exact closing date
  means_yes: [閉鎖]
  hides_company: true
  label: 閉鎖日
  aliases: [登記記録の閉鎖等年月日, 閉鎖年月日]
successor:
  type: number
  label: 承継先法人番号
hidden:
  type: mark
  hides_company: true
  label: 検索対象除外
updated:
  type: date
  label: 更新日
  aliases: [更新年月日, 最終更新日]
  loose: [更新日時, 最終更新日時]

# The body of the Markdown file.
description:
  type: body
  label: 事業内容
  aliases: [事業概要, 事業の内容, 会社概要, 概要, 業務内容, business]
  score: 25

# Added after the body, so that the columns of `--fields all` keep their places.
registered:
  type: date
  noun: exact numbering date
  label: 法人番号指定日
  aliases: [法人番号指定年月日]
listed:
  type: flag
  noun: listing status
  label: 上場区分
  aliases: [上場, 上場有無, 上場の有無]
  means_yes: [上場, 上場企業, 東証プライム, 東証スタンダード, 東証グロース, プライム, スタンダード, グロース]
  means_no: [非上場, 未上場, 非上場企業, 上場廃止, unlisted]
securities_code:
  type: securities_code
  label: 証券コード
  aliases: [銘柄コード, 証券番号, ticker, ticker_symbol]
edinet_code:
  type: text
  noun: EDINET code
  label: EDINETコード
fiscal_month:
  type: month
  noun: year-end month
  label: 決算月
  aliases: [決算日, 決算期]
phone:
  type: phone
  estimated_from: site_contacts
  noun: phone number
  label: 電話番号
  aliases: [代表電話番号, 代表電話, 代表番号, 会社電話番号, 企業電話番号, phone_number, telephone]
  loose: [電話, tel]
  score: 10
revenue_yen:
  type: yen
  label: 売上高
  aliases: [年商, 年間売上高, revenue, annual_revenue]
  bands: [0, 100000000, 1000000000, 10000000000, 100000000000, 1000000000000]
  usually_above: 10000000
jsic:
  type: jsic
  estimated_from: industry
  noun: industry class
  label: 産業分類コード
sector:
  type: sector
  estimated_from: industry
  label: 産業大分類
  aliases: [大分類]
market:
  type: category
  noun: stock market
  label: 市場区分
  aliases: [上場市場]
hiring:
  type: flag
  noun: hiring status
  label: 求人
  aliases: [求人掲載, 求人有無]
insured:
  type: count
  noun: number of insured
  label: 被保険者数
  bands: [0, 10, 50, 100, 300, 1000]
invoice:
  type: flag
  noun: invoice registration
  label: インボイス登録
  aliases: [適格請求書発行事業者]
  means_yes: [登録済, 登録済み]
  means_no: [未登録]
services:
  type: tags
  noun: list of care and welfare services
  label: 福祉・介護サービス
certifications:
  type: tags
  noun: list of certifications
  label: 認定・表彰
subsidies:
  type: count
  noun: number of subsidies
  label: 補助金件数
contracts:
  type: count
  noun: number of public contracts
  label: 調達件数
patents:
  type: count
  noun: number of patents
  label: 特許件数
designs:
  type: count
  noun: number of registered designs
  label: 意匠件数
trademarks:
  type: count
  noun: number of trademarks
  label: 商標件数
employees_scope:
  type: category
  noun: scope of the headcount
  label: 従業員数の範囲
revenue_scope:
  type: category
  noun: scope of the revenue
  label: 売上高の範囲
dropped:
  type: mark
  hides_company: true
  label: 最新版に不掲載
also_known_as:
  type: list
  noun: name from another source
  label: 別出典の社名
licences:
  type: tags
  noun: list of licences
  label: 営業許可の種類
sites:
  type: list
  noun: list of shops and facilities
  label: 店舗・施設
site_contacts:
  type: list
  noun: contact of a site
  label: 店舗・施設の連絡先
  score: 5
