package finalize

import (
	"cmp"
	"slices"
	"strings"

	"git-dex/gitx"
	"git-dex/ralph"
)

const (
	coAuthorTrailer = "Co-authored-by"
	// foldedTrailer tells a commit that has taken in review fixes from one that is such a fix.
	foldedTrailer = "Dex-Folded"
)

// paragraphs splits a message as git does: the subject is the first paragraph, on one line.
func paragraphs(message string) (subject, body string) {
	subject, body, _ = strings.Cut(strings.TrimSpace(message), "\n\n")
	return strings.ReplaceAll(subject, "\n", " "), strings.TrimSpace(body)
}

func recordsProgress(message string) bool {
	return len(ralph.Trailers(message, ralph.TaskTrailer))+len(ralph.Trailers(message, ralph.KeyTrailer)) > 0
}

// ownTrailers finds git-dex's trailers on any line, since a squash by hand moves them into the body.
func ownTrailers(text string) (trailers []ralph.Trailer) {
	for line := range strings.Lines(text) {
		name, value, found := strings.Cut(strings.TrimSpace(line), ": ")
		if found && strings.HasPrefix(name, "Dex-") && !strings.Contains(name, " ") {
			trailers = append(trailers, ralph.Trailer{Name: name, Value: value})
		}
	}
	return trailers
}

// foldedMessage is the message of the first part, once the others are folded into it.
func foldedMessage(parts []link) string {
	first := parts[0]
	if len(parts) == 1 {
		return first.Message
	}
	text, trailers := ralph.SplitTrailers(first.Message)
	var added []ralph.Trailer
	for _, part := range parts[1:] {
		partText, partTrailers := ralph.SplitTrailers(part.Message)
		subject, body := paragraphs(partText)
		switch _, whole := paragraphs(part.Message); {
		case strings.HasPrefix(subject, amendPrefix) && whole != "":
			// The new message replaces the old one's trailers too, but cannot undo a group.
			own := ownTrailers(joinTrailers(text, trailers))
			text, trailers = ralph.SplitTrailers(whole)
			own = slices.DeleteFunc(own, func(trailer ralph.Trailer) bool { return slices.Contains(trailers, trailer) })
			added = append(own, added...)
		case strings.HasPrefix(subject, squashPrefix):
			text, added = strings.TrimSpace(text+"\n\n"+body), append(added, partTrailers...)
		default:
			added = slices.Concat(added, ownTrailers(body), partTrailers)
		}
		added = append(added, coAuthor(first, part)...)
	}
	return compose(text, append(trailers, added...), isReviewFix(first.Message))
}

func coAuthor(of, part link) []ralph.Trailer {
	if strings.EqualFold(of.Author.Email, part.Author.Email) {
		return nil
	}
	return []ralph.Trailer{{Name: coAuthorTrailer, Value: part.Author.Name + " <" + part.Author.Email + ">"}}
}

// compose ends a text with the trailers, each once.
func compose(text string, trailers []ralph.Trailer, isFix bool) string {
	if !isFix && isReviewFix(joinTrailers(text, trailers)) {
		trailers = append(trailers, ralph.Trailer{Name: foldedTrailer, Value: "review fixes"})
	}
	return joinTrailers(text, trailers)
}

// joinTrailers repeats a plan or a group where it must, since a group belongs to the plan named last.
func joinTrailers(text string, trailers []ralph.Trailer) string {
	lines, seen, plan := []string{text, ""}, map[string]bool{}, ""
	for _, trailer := range trailers {
		key := strings.ToLower(trailer.Name) + ":" + trailer.Value
		switch trailer.Name {
		case ralph.PlanTrailer:
			seen[key], plan = trailer.Value == plan, trailer.Value
		case ralph.TaskTrailer, ralph.KeyTrailer:
			seen[key] = false
		}
		if !seen[key] {
			lines, seen[key] = append(lines, trailer.Name+": "+trailer.Value), true
		}
	}
	return strings.Join(lines, "\n")
}

// quoted is a commit whose whole message is to be kept when it is folded.
func quoted(commit gitx.Commit) link {
	commit.Message = squashPrefix + "the commit before\n\n" + commit.Message
	return linkOf(commit)
}

// remainderOf stands for what a merge changed beyond merging.
func remainderOf(merge gitx.Commit) link {
	subject, body := paragraphs(merge.Message)
	message := "Keep the changes made in \"" + subject + "\"\n\n" + body
	return link{gitx.Commit{Author: merge.Author, Message: message}, []string{merge.ID}}
}

// summary stands for a whole branch. Its message has the title, or else the first subject, and lists each commit that is no correction.
func summary(commits []gitx.Commit, title string) link {
	var chain, merges []link
	for _, commit := range commits {
		if len(commit.Parents) > 1 {
			merges = append(merges, linkOf(commit))
		} else {
			chain = append(chain, linkOf(commit))
		}
	}
	if len(chain) == 0 {
		chain = []link{remainderOf(commits[len(commits)-1])}
	}
	targets := namedTargets(chain)
	var texts []string
	var trailers []ralph.Trailer
	for i := range chain {
		if targets[i] != noTarget {
			continue
		}
		parts := []link{chain[i]}
		for j := i + 1; j < len(chain); j++ {
			if targets.root(j) == i {
				parts = append(parts, chain[j])
			}
		}
		text, own := ralph.SplitTrailers(foldedMessage(parts))
		texts, trailers = append(texts, text), slices.Concat(trailers, own, coAuthor(chain[0], chain[i]))
	}
	for _, merge := range merges {
		_, own := ralph.SplitTrailers(merge.Message)
		trailers = append(trailers, own...)
	}
	text := texts[0]
	if len(texts) > 1 {
		text, _ = paragraphs(cmp.Or(title, text))
		for _, item := range texts {
			text += "\n\n* " + strings.ReplaceAll(strings.ReplaceAll(item, "\n", "\n  "), "\n  \n", "\n\n")
		}
	}
	// The trailer of a folded correction may credit the author of the whole.
	self := chain[0].Author.Name + " <" + chain[0].Author.Email + ">"
	trailers = slices.DeleteFunc(trailers, func(trailer ralph.Trailer) bool { return trailer.Name == coAuthorTrailer && trailer.Value == self })
	return link{Commit: gitx.Commit{Author: chain[0].Author, Message: compose(text, trailers, false)}}
}
