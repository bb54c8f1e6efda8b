# How much an agent may do. Your own shell and batch jobs have no limits.

# An export of more rows than this needs the user's approval.
max_results: 1000

# Both count one user's operations, across sessions. The rate is per second, minute, hour or day.
rate_limit: 10/minute
daily_operations: 100

# After this many queries without a word from the user, the hook asks whether to go on.
automatic_steps: 5

# batch_delete is `company import --prune` and, with the hooks, rm over the corpus.
# web_fetch is `company fetch` and, with the hooks, any other use of the web.
require_approval: [batch_delete, web_fetch]
