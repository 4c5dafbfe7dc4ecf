package podip

import (
	_ "embed"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/nodefit/kubectl-nodefit/internal/cluster"
	"github.com/nodefit/kubectl-nodefit/internal/snapshot"
)

// The figures are from aws/amazon-vpc-cni-k8s (Apache-2.0, copyright Amazon.com Inc. or its affiliates).
//
//go:embed ec2-eni-limits.csv
var ec2Table string

var ec2Types = sync.OnceValue(func() map[string]snapshot.InstanceType {
	types := map[string]snapshot.InstanceType{}
	for _, line := range strings.Fields(ec2Table)[1:] {
		row := strings.Split(line, ",")
		perInterface, _ := strconv.Atoi(row[2]) // a test holds every row
		interfaces, _ := strconv.Atoi(row[3])
		types[row[0]] = snapshot.InstanceType{Name: row[0], Interfaces: interfaces, PerInterface: perInterface, Nitro: row[4] == "nitro" || row[5] == "true"}
	}
	return types
})

// instanceOf never guesses: it says why a type is unknown.
func (n *Network) instanceOf(node *cluster.Node) (instance snapshot.InstanceType, unknown string) {
	name := node.InstanceType()
	if i := slices.IndexFunc(n.c.InstanceTypes, func(t snapshot.InstanceType) bool { return t.Name == name }); i >= 0 {
		return n.c.InstanceTypes[i], ""
	}
	instance, ok := ec2Types()[name]
	switch {
	case name == "":
		return instance, "the node has no instance-type label"
	case !ok:
		return instance, "instance type " + name + " is not in the table: give --instance-types"
	}
	return instance, ""
}
