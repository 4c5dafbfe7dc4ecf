// Package lab runs a real Kubernetes control plane on loopback, for tests and benchmarks.
//
// There are no kubelets: a node is only an API object, and [Cluster.StartKubelet] stands in
// for the part of a kubelet that the control plane sees.
package lab

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"k8s.io/apimachinery/pkg/util/version"
	"k8s.io/client-go/kubernetes"
)

// Cluster is a running control plane. Start and stop its parts from one goroutine.
type Cluster struct {
	// Client acts as [Admin], with no rate limit.
	Client kubernetes.Interface
	// Server is the API server's URL.
	Server string

	binDir      string
	dir         string
	version     *version.Version
	certificate []byte
	tokens      map[User]string
	processes   []*process
	stops       []func()
}

// Start runs etcd and kube-apiserver from binDir, and returns once they serve. The scheduler,
// the controllers and the kubelet are started apart, since not every caller wants pods to move.
// The context bounds only the start; the cluster runs until [Cluster.Stop].
func Start(ctx context.Context, binDir string) (*Cluster, error) {
	binDir, err := filepath.Abs(binDir)
	if err != nil {
		return nil, err
	}
	release, err := releaseIn(ctx, binDir)
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "nodefit-lab-")
	if err != nil {
		return nil, err
	}
	c := &Cluster{binDir: binDir, dir: dir, version: release}
	if err := c.startAPIServer(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("starting Kubernetes %s: %w", release, err), c.Stop())
	}
	return c, nil
}

// Stop ends everything that the cluster started, and removes its files.
func (c *Cluster) Stop() error {
	for _, stop := range slices.Backward(c.stops) {
		stop()
	}
	return os.RemoveAll(c.dir)
}

// BinDir is the folder that holds this cluster's programs, kubectl among them.
func (c *Cluster) BinDir() string { return c.binDir }

// Minor is the minor version of Kubernetes: 34 for 1.34.3.
func (c *Cluster) Minor() int { return int(c.version.Minor()) }

func (c *Cluster) path(name string) string { return filepath.Join(c.dir, name) }
