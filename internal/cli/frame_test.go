package cli_test

import (
	"strings"
	"testing"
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
