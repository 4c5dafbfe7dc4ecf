package cli_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/nodefit/kubectl-nodefit/internal/clustertest"
)

func TestCompletion(t *testing.T) {
	c := clustertest.New(t)
	c.Nodes("batch", 2).InGroup("jobs")
	c.Deployment("shop/web").Pending(1)
	c.Deployment("shop/w$(id)").Pending(1)
	c.Deployment("data/worker").Pending(1)
	c.StatefulSet("data/db").Pending(1)
	dump := yamlFile(t, string(c.List()))
	t.Setenv("HOME", filepath.Dir(dump))
	for line, want := range map[string]string{
		"dia":                                      "diagnose",
		"diagnose --fail":                          "--fail-on",
		"diagnose --fail-on ":                      "info warning critical",
		"diagnose -o m":                            "markdown",
		"diagnose --rule host-port-taken,untol":    "host-port-taken,untolerated-taint",
		"rules uneven":                             "uneven-pods",
		"diagnose --from DUMP -n ":                 "data shop",
		"diagnose --from DUMP st":                  "statefulset/",
		"diagnose --from DUMP deploy/w":            "deploy/web deploy/worker",
		"explain --from DUMP -n shop deployment ":  "web",
		"explain --from DUMP pod/d":                "pod/db-0",
		"nodes --from DUMP ":                       "batch-1 batch-2",
		"simulate --from DUMP --drain batch-1,b":   "batch-1,batch-2",
		"nodes --from DUMP batch-1 ":               "batch-2",
		"nodes --from HOME ":                       "batch-1 batch-2",
		"simulate --from DUMP --add-nodes ":        "jobs",
		"diagnose --from DUMP deploy/web deploy/w": "deploy/worker",
		"simulate --from DUMP --scale sts/":        "sts/db",
		"nodes --from - ":                          "",
		"nodes --from missing.json ":               "",
	} {
		args := strings.Split("__completeNoDesc "+line, " ")
		if i := slices.Index(args, "DUMP"); i >= 0 {
			args[i] = dump
		} else if i := slices.Index(args, "HOME"); i >= 0 {
			args[i] = "~/" + filepath.Base(dump)
		}
		offered := strings.Fields(nodefit(t, "", args...).stdout)
		if got := strings.Join(offered[:len(offered)-1], " "); got != want { // the last line is for the shell
			t.Errorf("%q offers %q, want %q", line, got, want)
		}
	}
}
