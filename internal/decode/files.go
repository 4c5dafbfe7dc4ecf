// Package decode reads Kubernetes objects into a snapshot builder, from files
// and from the pages of an API server's lists. Input is cut at its objects as
// it streams by, and a worker on each core decodes them.
package decode

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/nodefit/kubectl-nodefit/internal/paste"
	"github.com/nodefit/kubectl-nodefit/internal/snapshot"
)

const stdinName = "stdin"

// Files reads paths ("-" is stdin) into b and returns what it learnt of the
// source. The caller calls b.Finish.
func Files(ctx context.Context, b *snapshot.Builder, paths []string, stdin io.Reader) (snapshot.Source, error) {
	source := snapshot.Source{Kind: snapshot.FromFile}
	var names []string
	var all contents
	texts := &paste.Reader{}
	for _, path := range paths {
		name, found, err := readPath(ctx, b, texts, path, stdin)
		if err != nil {
			return source, err
		}
		if !found.useful && found.version == "" {
			source.Skipped++
		}
		names = append(names, name)
		all.merge(found)
	}
	source.Name, source.Version = strings.Join(names, ", "), all.version
	texts.Finish(b, &source)
	return source, all.check(source.Name)
}

// Stream reads one input into b. The name is for errors.
func Stream(ctx context.Context, b *snapshot.Builder, name string, r io.Reader) error {
	found, err := read(ctx, b, &paste.Reader{}, name, r)
	if err != nil {
		return err
	}
	return found.check(name)
}

func readPath(ctx context.Context, b *snapshot.Builder, texts *paste.Reader, path string, stdin io.Reader) (string, contents, error) {
	if path == "-" {
		found, err := read(ctx, b, texts, stdinName, stdin)
		return stdinName, found, err
	}
	file, err := os.Open(path)
	if err != nil {
		return path, contents{}, &Error{Name: path, Cause: "cannot be opened: " + withoutPath(err), Next: "check the path and its permissions"}
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && info.IsDir() {
		return path, contents{}, &Error{Name: path, Cause: "is a folder", Next: "name the files in it"}
	}
	found, err := read(ctx, b, texts, path, file)
	return path, found, err
}

func withoutPath(err error) string {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		return pathError.Err.Error()
	}
	return err.Error()
}

// read returns as soon as ctx ends, even while a terminal or a pipe blocks r.
func read(ctx context.Context, b *snapshot.Builder, texts *paste.Reader, name string, r io.Reader) (contents, error) {
	in := newInput(ctx, b)
	in.texts = texts
	done := make(chan error, 1)
	go func() { done <- in.workers.finish(in.read(r)) }()
	select {
	case <-ctx.Done():
		return contents{}, ctx.Err()
	case err := <-done:
		if ctx.Err() != nil {
			return contents{}, ctx.Err()
		}
		if err == nil && !in.found.kubernetes {
			err = errNoObjects
		}
		if err != nil {
			return contents{}, named(name, err)
		}
		return in.found, nil
	}
}
