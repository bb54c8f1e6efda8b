projects:
  outreach:
    companies:
      - corporate_number: '7990000000002'
        name: 株式会社新見本
        notes: 見積を依頼済み
