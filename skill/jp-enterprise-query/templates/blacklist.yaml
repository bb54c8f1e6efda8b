# Companies to leave out of every search, unless you pass --no-personal.

companies:
#  - 1180301018771
#  - corporate_number: 1010401033225
#    notes: already a customer
