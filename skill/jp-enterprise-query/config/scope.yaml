# Which data an agent may use, and what it may do with it. Anything else exits 4.
# A relative path starts at the skill's folder.

# The data folder, for everyone who shares this file. `company skill install --data DIR` fills
# it in for a folder inside the project, and keeps any other in ../local/scope.yaml.
# data_path: ../../../data

# The index, if it is not enterprises.db in the data folder.
# db_path: /fast-disk/enterprises.db

# search, grep, similar and match are those commands. read is show, status, verify and changes.
# export is --out. remember is any change to notes, favorites and watches.
# import (fetch, import, convert and build) changes the corpus, so it is off until you add it.
allowed_operations: [search, grep, read, similar, match, export, remember]

# A shared folder to use as team memory, instead of this skill's memory/.
# team_memory: /shared/company-memory
