package ralph

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"git-dex/gitx"
	"git-dex/ralph/agent"
	"git-dex/ralph/prompt"
	"git-dex/ralph/workspace"
)

const (
	maxQuestion = 64 << 10
	// maxRecalled bounds the conversation in a prompt, and maxRecalledText one question or answer in it.
	maxRecalled     = 48 << 10
	maxRecalledText = 16 << 10
	// maxKept bounds the conversation on disk, and maxKeptAnswer one answer in it.
	maxKept       = 1 << 20
	maxKeptAnswer = 128 << 10
)

// Exchange is one question about the repository, and its answer.
type Exchange struct {
	Time     time.Time `json:"time"`
	Question string    `json:"question"`
	Answer   string    `json:"answer"`
	Agent    string    `json:"agent"`
}

func (e *Engine) conversation() privateList[Exchange] {
	return privateList[Exchange](filepath.Join(e.LocalDir("session"), "conversation.json"))
}

// Conversation returns what was asked and answered in this repository, oldest first.
func (e *Engine) Conversation() ([]Exchange, error) { return e.conversation().read() }

// ClearConversation makes the next question the first. Pinned notes stay.
func (e *Engine) ClearConversation() error {
	return e.conversation().change(func([]Exchange) ([]Exchange, error) { return []Exchange{}, nil })
}

type chatPrompt struct {
	Question string
	Earlier  []Exchange
	// Omitted says that the conversation began before Earlier.
	Omitted bool
}

// Chat has a question about the checked-out commit answered, and adds both to the conversation.
// It is no run: it needs neither Begin nor Finish, and leaves nothing on the ledger.
// An answer that could not be saved is returned with the error.
func (e *Engine) Chat(ctx context.Context, question string) (Exchange, error) {
	question = strings.TrimSpace(question)
	if question == "" {
		return Exchange{}, gitx.Usagef("the question is empty; type what you want to know")
	} else if len(question) > maxQuestion {
		return Exchange{}, gitx.Usagef("a question may be %d KiB long; commit the text as a file, and ask about that", maxQuestion>>10)
	}
	if err := e.Need(agent.Chat); err != nil {
		return Exchange{}, err
	}
	all, err := e.Conversation()
	if err != nil {
		return Exchange{}, err
	}
	for i := range all {
		all[i].Question, all[i].Answer = prompt.Clip(all[i].Question, maxRecalledText), prompt.Clip(all[i].Answer, maxRecalledText)
	}
	earlier := newest(all, maxRecalled)
	answer, err := e.askAboutHead(ctx, chatPrompt{Question: question, Earlier: earlier, Omitted: len(earlier) < len(all)})
	if err != nil {
		return Exchange{}, err
	}
	// Only so many logs are kept, and those of answered questions would crowd out those of runs.
	if e.pool == nil {
		_ = os.RemoveAll(e.RunDir(e.RunID()))
	}
	exchange := Exchange{Time: time.Now(), Question: question, Answer: strings.TrimSpace(answer.Text), Agent: answer.Agent.String()}
	kept := exchange
	kept.Answer = prompt.Clip(kept.Answer, maxKeptAnswer)
	return exchange, e.conversation().change(func(all []Exchange) ([]Exchange, error) { return newest(append(all, kept), maxKept), nil })
}

func (e *Engine) askAboutHead(ctx context.Context, values chatPrompt) (agent.Answer, error) {
	head, err := e.Repo.Resolve("HEAD")
	if err != nil {
		return agent.Answer{}, gitx.Usagef("agents see only what is committed, and this branch has no commit; make one with `git commit`")
	}
	if err := e.VerifyRules(ctx, head); err != nil {
		return agent.Answer{}, err
	}
	pool, err := e.openPool(ctx)
	if err != nil {
		return agent.Answer{}, err
	}
	defer pool.Close()
	request := agent.Request{Role: agent.Chat, Prompt: prompt.Render(e.Prompts, prompts, agent.Chat, values)}
	read := func(text string) (string, error) {
		if strings.TrimSpace(text) == "" {
			return "", errors.New("it was empty")
		}
		return text, nil
	}
	var answer agent.Answer
	err = pool.Use(ctx, workspace.Checkout{Commit: head}, func(w *workspace.Workspace) (err error) {
		_, answer, err = agent.Ask(ctx, e.Agents, w, request, read)
		return err
	})
	return answer, err
}

// newest returns the end of a conversation, up to a size in bytes.
func newest(all []Exchange, limit int) []Exchange {
	const framing = 150
	for i, exchange := range slices.Backward(all) {
		if limit -= len(exchange.Question) + len(exchange.Answer) + framing; limit < 0 {
			return all[i+1:]
		}
	}
	return all
}
