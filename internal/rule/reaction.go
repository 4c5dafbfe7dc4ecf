package rule

import "github.com/nodefit/kubectl-nodefit/internal/cluster"

// Reaction links a taint or cordon to the trouble that people set it against.
func Reaction(_ *Input, _ []*cluster.Node) []Link { return nil }
