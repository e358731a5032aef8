# Moves a clone that nothing has touched since its reset to $commit.
printf '%s\n' "$commit" >".git/refs/heads/$branch"
g read-tree -u --reset "$commit"
[ .git/dex-index -ef .git/index ] || ln -f .git/index .git/dex-index
