package workspace

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/otiai10/copy"

	"git-dex/gitx"
)

// disk is what a workspace does to its files without git.
type disk interface {
	// put writes a file below the temporary directory.
	put(ctx context.Context, name string, content []byte) error
	// copyIn puts files into the clone, in place of any that are there.
	copyIn(ctx context.Context, files gitx.Parcel) error
	makeFolders(ctx context.Context, folders []string) error
	// stamp changes when a file at or below the paths does. Later stamps are compared with the last fresh one.
	stamp(ctx context.Context, paths []string, fresh bool) (string, error)
	// browse returns a lister for the directories at or below the given ones.
	browse(ctx context.Context, dirs []string) (lister, error)
	// keep puts the clone's files into a directory of this machine.
	keep(ctx context.Context, dir string) error
}

// lister names the entries of a directory. Every directory's name ends in a slash.
type lister func(dir string) ([]string, error)

// localDisk runs unconfined, so it must not follow a link that a commit or an earlier process left.
type localDisk struct{ *Workspace }

func inRoot(dir string, do func(*os.Root) error) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	return do(root)
}

func makeWay(root *os.Root, name string) error {
	return errors.Join(root.MkdirAll(filepath.Dir(name), 0o777), root.RemoveAll(name))
}

func (d localDisk) put(_ context.Context, name string, content []byte) error {
	return inRoot(d.temp(), func(root *os.Root) error {
		if err := makeWay(root, name); err != nil {
			return err
		}
		return root.WriteFile(name, content, 0o400)
	})
}

func (d localDisk) copyIn(_ context.Context, files gitx.Parcel) error {
	return inRoot(d.Dir(), func(root *os.Root) error {
		for _, file := range files {
			err := makeWay(root, file.Name)
			if err == nil && file.Link != "" {
				err = root.Symlink(file.Link, file.Name)
			} else if err == nil {
				err = copy.Copy(file.Source, filepath.Join(d.Dir(), file.Name))
			}
			if err != nil {
				return fmt.Errorf("%s: %w", file.Name, err)
			}
		}
		return nil
	})
}

func (d localDisk) makeFolders(_ context.Context, folders []string) error {
	return inRoot(d.Dir(), func(root *os.Root) error {
		for _, folder := range folders {
			_ = root.MkdirAll(folder, 0o777) // The commit may have a file there.
		}
		return nil
	})
}

func (d localDisk) stamp(_ context.Context, paths []string, _ bool) (string, error) {
	return stamp(d.Dir(), paths), nil
}

func (d localDisk) browse(context.Context, []string) (lister, error) {
	return func(dir string) (names []string, err error) {
		children, err := os.ReadDir(filepath.Join(d.Dir(), dir))
		for _, child := range children {
			if child.IsDir() {
				names = append(names, child.Name()+"/")
			} else {
				names = append(names, child.Name())
			}
		}
		return names, err
	}, nil
}

func (d localDisk) keep(_ context.Context, dir string) error {
	if err := os.Rename(d.Dir(), filepath.Join(dir, "files")); err != nil {
		return err
	}
	return os.Mkdir(d.Dir(), 0o700)
}
