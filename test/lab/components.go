package lab

import (
	"fmt"
	"os"
)

// The node lifecycle controller is left out: it would find no heartbeats, and evict every pod.
const controllers = "deployment,replicaset,statefulset,daemonset,job,disruption,garbagecollector,persistentvolume-binder,resourcequota"

// From this release, NoExecute taints have a controller of their own.
const minorWithTaintEviction = 29

// StartControllers runs kube-controller-manager with the workload, volume, quota and taint controllers.
func (c *Cluster) StartControllers() error {
	list := controllers
	if c.Minor() >= minorWithTaintEviction {
		list += ",taint-eviction-controller"
	}
	_, err := c.run("kube-controller-manager", append(c.clientFlags(), "--leader-elect=false", "--controllers="+list)...)
	return err
}

// StartScheduler runs kube-scheduler with its default profile. It holds its Lease, as it
// would in a real cluster.
func (c *Cluster) StartScheduler() error {
	// A scheduler that misses a renewal exits, so allow for a machine under load.
	_, err := c.run("kube-scheduler", append(c.clientFlags(), "--leader-elect-lease-duration=90s", "--leader-elect-renew-deadline=60s")...)
	return err
}

// StartBriefScheduler runs kube-scheduler without a Lease, so that another can follow it at once.
func (c *Cluster) StartBriefScheduler() (stop func(), err error) {
	scheduler, err := c.run("kube-scheduler", append(c.clientFlags(), "--leader-elect=false")...)
	if err != nil {
		return nil, err
	}
	return scheduler.stop, nil
}

const extendedSchedulerConfig = `apiVersion: kubescheduler.config.k8s.io/v1
kind: KubeSchedulerConfiguration
clientConnection: {kubeconfig: %q, qps: 1000, burst: 1000}
leaderElection: {leaderElect: false}
percentageOfNodesToScore: 100
extenders:
- {urlPrefix: %q, filterVerb: filter, nodeCacheCapable: true, httpTimeout: 60s}
`

// StartExtendedScheduler runs kube-scheduler with its default profile and one extender, to
// which it posts the names of all the nodes that pass the filters. It holds no Lease, so
// another can follow it at once. It needs Kubernetes 1.25 or later.
func (c *Cluster) StartExtendedScheduler(extenderURL string) (stop func(), err error) {
	path := c.path("scheduler.yaml")
	if err := os.WriteFile(path, fmt.Appendf(nil, extendedSchedulerConfig, c.Kubeconfig(Admin), extenderURL), 0o600); err != nil {
		return nil, err
	}
	scheduler, err := c.run("kube-scheduler", "--config="+path, "--secure-port=0")
	if err != nil {
		return nil, err
	}
	return scheduler.stop, nil
}

// clientFlags turn off the component's own ports, which would clash between clusters.
func (c *Cluster) clientFlags() []string {
	flags := []string{"--kubeconfig=" + c.Kubeconfig(Admin), "--kube-api-qps=1000", "--kube-api-burst=1000", "--secure-port=0"}
	if c.Minor() < minorWithoutInsecurePort {
		flags = append(flags, "--port=0")
	}
	return flags
}
