// Package ledger keeps records on the orphan ref refs/dex/ledger. A record is
// a file that is written once under a unique name, so two ledgers merge as a union.
package ledger

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"sync"

	"git-dex/gitx"
)

// Ref is where the ledger lives.
const Ref = "refs/dex/ledger"

const (
	formatFile    = "FORMAT"
	formatVersion = 1
	maxAttempts   = 50
)

// Ledger reads and appends. Any number of processes may do so at once.
type Ledger struct {
	repo    *gitx.Repo
	writing sync.Mutex
	// next gathers what arrives during a write, for one further write.
	mu   sync.Mutex
	next *batch
}

// Open does no I/O: the ref is made by the first Append.
func Open(repo *gitx.Repo) *Ledger { return &Ledger{repo: repo} }

// Record is one file on the ledger.
type Record = gitx.File

// Text makes a record of Markdown or other text.
func Text(path, text string) Record {
	return Record{Path: path, Content: []byte(strings.TrimRight(text, "\n") + "\n")}
}

// JSON makes a record that reads well in `git log -p`.
func JSON[T any](path string, value T) Record {
	var content bytes.Buffer
	encode(&content, "  ", value)
	return Record{Path: path, Content: append(content.Bytes(), '\n')}
}

// JSONWithList is JSON for an object with one further key, whose list may be long. Each item gets a line:
// encoded at one go, the list would take several times its size.
func JSONWithList[T, Item any](path string, object T, key string, list []Item) Record {
	var content bytes.Buffer
	encode(&content, "  ", object)
	content.Truncate(content.Len() - len("\n}"))
	fmt.Fprintf(&content, ",\n  %q: [", key)
	for i, item := range list {
		if i > 0 {
			content.WriteByte(',')
		}
		content.WriteString("\n    ")
		if encode(&content, "", item); i == 100 {
			content.Grow(content.Len() / 90 * (len(list) - i)) // Room for the rest, going by these.
		}
	}
	content.WriteString("\n  ]\n}\n")
	return Record{Path: path, Content: content.Bytes()}
}

func encode[T any](content *bytes.Buffer, indent string, value T) {
	encoder := json.NewEncoder(content)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	if err := encoder.Encode(value); err != nil {
		panic(err) // Records are plain structs.
	}
	content.Truncate(content.Len() - len("\n"))
}

// Dated returns the path of a record in a journal: a directory with a folder
// for each day, so that no tree grows large. The name starts with a stamp.
func Dated(journal, name string) string { return journal + "/" + name[:8] + "/" + name }

// Digest names content, in 32 hex digits.
func Digest(parts ...string) string {
	hash := sha256.New()
	buffered := bufio.NewWriterSize(hash, 256) // It spares a copy of each part.
	for _, part := range parts {
		_, _ = buffered.WriteString(strconv.Itoa(len(part)) + ":")
		_, _ = buffered.WriteString(part)
	}
	_ = buffered.Flush()
	return hex.EncodeToString(hash.Sum(nil)[:16])
}
