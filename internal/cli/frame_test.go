package cli_test

import (
	"strings"
	"testing"

	"github.com/nodefit/kubectl-nodefit/internal/clustertest"
)

func TestHelpFoldsRareFlagsAway(t *testing.T) {
	for _, args := range [][]string{nil, {"--help"}, {"explain", "-h"}, {"help", "explain"}} {
		text := nodefit(t, "", args...).says("Usage: kubectl nodefit", "Examples:", "--from PATH", "--context").stdout
		if strings.Contains(text, "kubectl-nodefit") || strings.Contains(text, "--as-group") {
			t.Errorf("%v:\n%s", args, text)
		}
	}
	nodefit(t, "", "options").says("--as-group", "--request-timeout")
}

func TestMistakesGetOneLine(t *testing.T) {
	nodefit(t, "", "explian").failsWith("the nearest is explain")
	nodefit(t, "", "deploy/web").failsWith("use kubectl nodefit diagnose deploy/web")
	nodefit(t, "", "version", "--wat").failsWith("unknown flag: --wat: see kubectl nodefit version --help")
	nodefit(t, "", "version", "now").failsWith("takes no arguments")
}

func TestVersion(t *testing.T) {
	info := decoded[map[string]string](nodefit(t, "", "version", "-o", "json"))
	if info["kind"] != "Version" || info["schemaVersion"] != "1" || info["version"] == "" {
		t.Errorf("got %v", info)
	}
	nodefit(t, "", "version").says("kubectl nodefit " + info["version"])
}

func TestDocumentsEscapeWhatATerminalWouldObey(t *testing.T) {
	const unsafe = "\u009b\u202e"
	c := clustertest.New(t)
	c.Nodes("n", 1).Taint("k=" + unsafe + ":NoSchedule")
	c.Deployment("shop/web").Pending(1)
	for _, command := range []string{"diagnose", "explain deploy/web", "nodes", "simulate --scale deploy/web=2"} {
		for _, format := range []string{"json", "yaml"} {
			text := c.Run(strings.Fields(command + " -o " + format)...).Exits(0).Stdout
			if strings.ContainsAny(text, unsafe) || !strings.Contains(text, "202e") {
				t.Errorf("%s -o %s: %q", command, format, text)
			}
		}
	}
}
