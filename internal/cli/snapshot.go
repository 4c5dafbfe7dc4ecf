package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/natefinch/atomic"
	"github.com/spf13/cobra"

	"github.com/nodefit/kubectl-nodefit/internal/anonymize"
	"github.com/nodefit/kubectl-nodefit/internal/snapshot"
	"github.com/nodefit/kubectl-nodefit/internal/term"
)

type snapshotCommand struct {
	*env
	anonymize bool
}

func newSnapshotCommand(e *env) *cobra.Command {
	x := &snapshotCommand{env: e}
	cmd := &cobra.Command{
		Use:   "snapshot FILE",
		Short: "Save what a diagnosis needs, and no secrets",
		Long: `Saves the whole cluster as gzipped JSON, which every command reads with --from.
FILE is replaced, and only you can read it; - is stdout.

Of environment values, arguments, annotations and ConfigMaps, it holds only the
few that rules read. Names, labels and messages stay unless --anonymize is given.`,
		Example: `  # Save the cluster for a ticket, with the autoscaler's log
  kubectl nodefit snapshot cluster.json.gz --logs

  # The same without names, images or addresses
  kubectl nodefit snapshot cluster.json.gz --anonymize

  # Read it
  kubectl nodefit diagnose --from cluster.json.gz`,
		Args: func(_ *cobra.Command, args []string) error { return x.check(args) },
		RunE: func(cmd *cobra.Command, args []string) error { return x.run(cmd.Context(), args[0]) },
	}
	cmd.Flags().BoolVar(&x.anonymize, "anonymize", false, "Replace names, labels, images and addresses")
	e.addLogsFlag(cmd.Flags())
	return cmd
}

// check refuses what it can before the slow read of a cluster.
func (x *snapshotCommand) check(args []string) error {
	if len(args) != 1 || args[0] == "" {
		return fmt.Errorf("snapshot takes one file to write: try %s snapshot cluster.json.gz", programName)
	}
	path := args[0]
	if path == "-" {
		if _, ok := terminalOf(x.Out); ok {
			return errors.New("a snapshot is binary, and stdout is a terminal: name a file, or redirect the output")
		}
		return nil
	}
	if info, err := os.Stat(filepath.Dir(path)); err != nil || !info.IsDir() {
		return fmt.Errorf("cannot write %q: its folder does not exist or cannot be entered", path)
	}
	existing, err := os.Lstat(path)
	if err != nil {
		return nil //nolint:nilerr // a new file; writing it reports any other fault
	}
	if !existing.Mode().IsRegular() { // a rename would put a file in the place of a link or a device
		return fmt.Errorf("%q is not a regular file: name one, or - for stdout", path)
	}
	for _, input := range x.from {
		if info, err := os.Stat(input); err == nil && os.SameFile(info, existing) {
			return fmt.Errorf("%q is also read with --from: name another file to write", path)
		}
	}
	return nil
}

func (x *snapshotCommand) run(ctx context.Context, path string) error {
	x.metrics = x.live()
	c, err := x.open(ctx)
	if err != nil {
		return err
	}
	s, names := c.Snapshot, "It holds names, labels and messages; --anonymize replaces them."
	if x.anonymize {
		s, names = anonymize.Snapshot(s), "Names, labels, images and addresses are replaced; numbers and times stay."
	}
	var packed bytes.Buffer
	if err := s.Write(&packed); err != nil {
		return fmt.Errorf("cannot encode the snapshot: %w", err)
	}
	if path == "-" {
		_, err = packed.WriteTo(x.Out)
		path = "stdout"
	} else {
		err = writePrivately(path, packed.Bytes())
	}
	if err != nil {
		if fault, ok := errors.AsType[*fs.PathError](err); ok { // its path is the temporary file's
			err = fault.Err
		}
		return fmt.Errorf("cannot write %q: %w", path, err)
	}
	fmt.Fprintf(x.ErrOut, "Saved %s and %s to %s.\n%s\n", term.Count(len(s.Nodes), "node"), term.Count(len(s.Pods), "pod"), term.Clean(path), names)
	for _, input := range []snapshot.Input{snapshot.Nodes, snapshot.Pods} {
		if cover := s.Coverage[input]; cover.Gap() {
			fmt.Fprintf(x.ErrOut, "The %s could not be read whole: %s.\n", input, term.Clean(cover.Reason))
		}
	}
	return nil
}

// writePrivately replaces a file in one step. atomic.WriteFile would hand on the old file's mode.
func writePrivately(path string, data []byte) error {
	file, err := os.CreateTemp(filepath.Dir(path), ".nodefit-*") // mode 0600
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = file.Write(data)
	if err := cmp.Or(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	return atomic.ReplaceFile(file.Name(), path)
}
