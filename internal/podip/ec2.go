package podip

import (
	_ "embed"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/nodefit/kubectl-nodefit/internal/cluster"
	"github.com/nodefit/kubectl-nodefit/internal/snapshot"
)

// The figures are from aws/amazon-vpc-cni-k8s (Apache-2.0, copyright Amazon.com Inc. or its affiliates).
// The command in ./gentable updates them.
//
//go:embed ec2-eni-limits.csv
var ec2Table string

// EC2Type is a row of the table.
type EC2Type struct {
	Name string
	// Interfaces are those of the default network card.
	Interfaces, PerInterface int
	Hypervisor               string
	BareMetal                bool
}

// Limits are what the model needs of a type.
func (t EC2Type) Limits() snapshot.InstanceType {
	return snapshot.InstanceType{Name: t.Name, Interfaces: t.Interfaces, PerInterface: t.PerInterface, Nitro: t.Hypervisor == "nitro" || t.BareMetal}
}

var ec2Types = sync.OnceValue(func() map[string]EC2Type {
	types := map[string]EC2Type{}
	for _, line := range strings.Fields(ec2Table)[1:] {
		row := strings.Split(line, ",")
		perInterface, _ := strconv.Atoi(row[2]) // a test holds every row
		interfaces, _ := strconv.Atoi(row[3])
		types[row[0]] = EC2Type{Name: row[0], Interfaces: interfaces, PerInterface: perInterface, Hypervisor: row[4], BareMetal: row[5] == "true"}
	}
	return types
})

// EC2TableWith is the text of the embedded table with some types added or
// replaced. The others stay: EC2 stops listing types that nodes still run on.
func EC2TableWith(newer []EC2Type) string {
	types := maps.Clone(ec2Types())
	for _, t := range newer {
		types[t.Name] = t
	}
	var table strings.Builder
	table.WriteString("instance_type,enis,ipv4_per_eni,default_card_enis,hypervisor,bare_metal\n")
	for _, name := range slices.Sorted(maps.Keys(types)) {
		t := types[name]
		fmt.Fprintf(&table, "%s,%d,%d,%d,%s,%t\n", name, t.Interfaces, t.PerInterface, t.Interfaces, t.Hypervisor, t.BareMetal)
	}
	return table.String()
}

// instanceOf never guesses: it says why a type is unknown.
func (n *Network) instanceOf(node *cluster.Node) (instance snapshot.InstanceType, unknown string) {
	name := node.InstanceType()
	if i := slices.IndexFunc(n.c.InstanceTypes, func(t snapshot.InstanceType) bool { return t.Name == name }); i >= 0 {
		return n.c.InstanceTypes[i], ""
	}
	row, ok := ec2Types()[name]
	switch {
	case name == "":
		return instance, "the node has no instance-type label"
	case !ok:
		return instance, "instance type " + name + " is not in the table: give --instance-types"
	}
	return row.Limits(), ""
}
