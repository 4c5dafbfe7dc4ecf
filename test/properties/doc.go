// Package properties tests what must hold of any cluster, on random ones.
//
// The seed is fixed, so a run is repeatable. To search further:
//
//	go test ./test/properties -rapid.seed=0 -rapid.checks=5000
package properties
