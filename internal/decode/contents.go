package decode

import (
	"cmp"
	"slices"
	"strings"
)

// contents is what an input turned out to hold.
type contents struct {
	// kubernetes is set by any object or list, and useful by one of a kind that we read.
	kubernetes, useful bool
	// otherKinds are the first few, by name, of the kinds passed over.
	otherKinds []string
	version    string
}

func (c *contents) merge(other contents) {
	c.kubernetes, c.useful = c.kubernetes || other.kubernetes, c.useful || other.useful
	c.version = cmp.Or(c.version, other.version)
	for _, kind := range other.otherKinds {
		if i, known := slices.BinarySearch(c.otherKinds, kind); !known {
			c.otherKinds = slices.Insert(c.otherKinds, i, kind)
			c.otherKinds = c.otherKinds[:min(len(c.otherKinds), 3)]
		}
	}
}

// check refuses an input from which a diagnosis would find "no problems" for want of objects.
func (c *contents) check(name string) error {
	cause := "holds no Kubernetes objects"
	switch {
	case c.useful:
		return nil
	case len(c.otherKinds) > 0:
		cause += " that bear on scheduling, only kinds such as " + strings.Join(c.otherKinds, ", ")
	case c.kubernetes && c.version == "":
		cause += ", only an empty list"
	}
	return &Error{Name: name, Cause: cause, Next: makeADump, Err: ErrNoObjects}
}
