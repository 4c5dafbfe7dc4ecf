package schematest_test

import (
	"strings"
	"testing"

	"github.com/nodefit/kubectl-nodefit/internal/clustertest"
	"github.com/nodefit/kubectl-nodefit/test/schematest"
)

func TestOutputThatBreaksTheSchemaIsRefused(t *testing.T) {
	args := []string{"diagnose", "--demo", "-o", "json"}
	valid := clustertest.Run(t, nil, args...).Exits(0).Stdout
	for old, broken := range map[string]string{
		`"severity": "critical"`: `"severity": "dire"`,
		`"gaps": []`:             `"gaps": null`,
		`"rootCause"`:            `"root"`,
		`"Diagnosis"`:            `"Prognosis"`,
		`"schemaVersion": "1"`:   `"schemaVersion": "2"`,
	} {
		if schematest.Check(args, strings.Replace(valid, old, broken, 1)) == nil {
			t.Errorf("%s passed", broken)
		}
	}
}
