package gitx

import (
	"archive/tar"
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"
)

// Parcel is files on their way to another machine.
type Parcel []Item

// Item is a link, or a copy of a file or directory of this machine, or else a file with that content.
type Item struct {
	Name, Link, Source string
	Content            []byte
}

// send runs a script that reads the parcel from stdin, as a tar archive.
func (c Clone) send(ctx context.Context, parcel Parcel, script Script, variables ...variable) error {
	reader, writer := io.Pipe()
	packed := make(chan error, 1)
	go func() {
		archive := tar.NewWriter(writer)
		var err error
		for i := 0; i < len(parcel) && err == nil; i++ {
			err = parcel[i].write(archive, nil)
		}
		if err == nil {
			err = archive.Close()
		}
		writer.Close()
		packed <- err
	}()
	script.Stdin = reader
	_, err := c.run(ctx, script, variables...)
	reader.Close()
	if fault := <-packed; fault != nil && !errors.Is(fault, io.ErrClosedPipe) {
		return fault
	}
	return err
}

// Unpack writes files into the working tree.
func (c Clone) Unpack(ctx context.Context, parcel Parcel) error {
	return c.send(ctx, parcel, Script{Name: "copy", Source: "tar -xf -"})
}

// write follows links, whose targets the other machine lacks, unless they lead to one of the directories above.
func (item Item) write(archive *tar.Writer, above []fs.FileInfo) error {
	header := &tar.Header{Name: item.Name, Mode: 0o600, Size: int64(len(item.Content)), ModTime: time.Now().Truncate(time.Second)}
	var content io.Reader = bytes.NewReader(item.Content)
	if item.Link != "" {
		header.Typeflag, header.Linkname = tar.TypeSymlink, item.Link
	} else if item.Source != "" {
		switch info, err := os.Stat(item.Source); {
		case errors.Is(err, fs.ErrNotExist):
			return nil
		case err != nil:
			return err
		case info.IsDir() && !slices.ContainsFunc(above, func(dir fs.FileInfo) bool { return os.SameFile(dir, info) }):
			return item.writeChildren(archive, append(above, info))
		case !info.Mode().IsRegular():
			return nil
		default:
			header.Mode, header.Size = int64(info.Mode().Perm()), info.Size()
		}
		file, err := os.Open(item.Source)
		if err != nil {
			return err
		}
		defer file.Close()
		content = file
	}
	if err := archive.WriteHeader(header); err != nil {
		return err
	}
	_, err := io.CopyN(archive, content, header.Size)
	return err
}

func (item Item) writeChildren(archive *tar.Writer, above []fs.FileInfo) error {
	children, err := os.ReadDir(item.Source)
	for i := 0; i < len(children) && err == nil; i++ {
		name := children[i].Name()
		err = Item{Name: path.Join(item.Name, name), Source: filepath.Join(item.Source, name)}.write(archive, above)
	}
	return err
}
