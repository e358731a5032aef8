package ledger

import (
	"bytes"
	"encoding/hex"
	"errors"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/storer"

	"git-dex/gitx"
)

// maxObjectSize is far above any record, and keeps a hostile ledger from filling memory.
const maxObjectSize = 64 << 20

// objects lets go-git's object model read through git, which alone understands
// every repository layout. Reading by id is all that trees need.
type objects struct {
	storer.EncodedObjectStorer
	repo *gitx.Repo
}

func (o objects) read(id string) (gitx.Object, error) {
	raw, err := o.repo.Read(id, maxObjectSize)
	if err == nil && raw.Size > maxObjectSize {
		err = errors.New("it is larger than 64 MiB")
	}
	return raw, err
}

// EncodedObject cuts the ids in a tree to the 20 bytes that go-git expects.
// Git takes a cut SHA-256 id as an abbreviation.
func (o objects) EncodedObject(_ plumbing.ObjectType, id plumbing.Hash) (plumbing.EncodedObject, error) {
	raw, err := o.read(id.String())
	if err != nil {
		return nil, err
	}
	kind, err := plumbing.ParseObjectType(raw.Type)
	if err != nil {
		return nil, err
	}
	if kind == plumbing.TreeObject && len(raw.ID) > len(id.String()) {
		var cut bytes.Buffer
		for _, entry := range o.repo.ParseTree(raw.Content) {
			short, _ := hex.DecodeString(entry.ID[:2*len(id)])
			cut.WriteString(entry.Mode + " " + entry.Name + "\x00" + string(short))
		}
		raw.Content = cut.Bytes()
	}
	object := knownObject{&plumbing.MemoryObject{}, id}
	object.SetType(kind)
	_, err = object.Write(raw.Content)
	return object, err
}

// knownObject spares go-git from hashing content whose id git has given.
type knownObject struct {
	*plumbing.MemoryObject
	id plumbing.Hash
}

func (o knownObject) Hash() plumbing.Hash { return o.id }
