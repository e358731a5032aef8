# Stages HEAD's changes on its parent and runs the commit hooks on them. Stdin is the
# message; stdout is the message as the hooks left it. Exit 10 is pre-commit's refusal,
# and 11 is commit-msg's.
configure
cat >.git/COMMIT_EDITMSG
g reset -q --soft HEAD^
unset GIT_DIR GIT_WORK_TREE LC_ALL
hook() { git -c core.hooksPath="$hooks_dir" hook run --ignore-missing "$@" >&2; }
# Formatters mend files and then fail, so that the mended files get a second try.
hook pre-commit || { ! git diff --quiet && git add -u >&2 && hook pre-commit; } || exit 10
hook commit-msg -- .git/COMMIT_EDITMSG || exit 11
# What a hook wrote and did not stage, such as a report, is no part of the commit.
g clean -ffdq
cat .git/COMMIT_EDITMSG
