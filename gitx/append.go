package gitx

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
)

// File is a path and its content.
type File struct {
	Path    string
	Content []byte
}

// Addition is a commit that adds files.
type Addition struct {
	// Merge, if set, is a second parent.
	Merge   string
	Message string
	Files   []File
	// Stored are further files, whose blobs the repository has.
	Stored []Version
}

// AppendRequest is commits for the tip of a ref.
type AppendRequest struct {
	Ref string
	// Parent is where the ref must be; empty if it must not exist.
	Parent  string
	Author  Identity
	Commits []Addition
}

// Append makes all the commits in one process, or none. It returns ErrMoved if the ref is elsewhere.
func (r *Repo) Append(ctx context.Context, request AppendRequest) error {
	// A full disk or a stream that is cut short leaves a crash report behind, so git gets room and a whole file.
	if err := NeedRoom(r.CommonDir, 0); err != nil {
		return err
	}
	stream, err := os.CreateTemp("", "git-dex-")
	if err != nil {
		return err
	}
	_ = os.Remove(stream.Name())
	defer func() { _, _ = stream.Close(), os.Remove(stream.Name()) }()

	if err := request.write(stream); err != nil {
		return err
	}
	if _, err := stream.Seek(0, io.SeekStart); err != nil {
		return err
	}
	_, err = r.exec(ctx, invocation{atomic: true, stdin: stream, args: []string{
		"-c", durable, "-c", quietRefs, "-c", "core.filesRefLockTimeout=2000", "-c", "reftable.lockTimeout=2000", "-c", "core.ignoreCase=false",
		"fast-import", "--quiet", "--done", "--date-format=now",
	}})
	if err != nil && r.movedFrom(request.Ref, request.Parent) {
		return ErrMoved
	}
	return err
}

// write renders the request for git fast-import.
func (request AppendRequest) write(stream io.Writer) error {
	text := bufio.NewWriter(stream)
	for i, commit := range request.Commits {
		fmt.Fprintf(text, "commit %s\ncommitter %s <%s> now\ndata %d\n%s\n",
			request.Ref, request.Author.Name, request.Author.Email, len(commit.Message), commit.Message)
		if i == 0 && request.Parent != "" {
			fmt.Fprintf(text, "from %s\n", request.Parent)
		}
		if commit.Merge != "" {
			fmt.Fprintf(text, "merge %s\n", commit.Merge)
		}
		for _, file := range commit.Files {
			fmt.Fprintf(text, "M 100644 inline %s\ndata %d\n", file.Path, len(file.Content))
			_, _ = text.Write(file.Content) // A record may be large, and fmt would copy it.
			fmt.Fprintln(text)
		}
		for _, file := range commit.Stored {
			fmt.Fprintf(text, "M 100644 %s %s\n", file.Blob, file.Path)
		}
	}
	fmt.Fprintln(text, "done")
	return text.Flush()
}
