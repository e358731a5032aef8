# Undoes edits to tracked files, and lists all other files.
configure
g read-tree -u --reset HEAD
g ls-files -z --others --directory
# A submodule that set-up fetched does not outlive a reset. Naming it has set-up run again.
submodule() { [ -n "$4" ] || [ ! -e "./$1/.git" ] || printf '%s\0' "$1/.git"; }
eval "$submodules"
