# Defines the agents left and right in the current repository.
for who in left right; do
	git config "dex.agent.$who.command" "export WHO=$who; $(git config dex.agent.scripted.command)"
done
