// Package e2e tests the plugin from outside: real kubectl finds it on PATH, and it reads real
// control planes. The tests know only the documented output, and import none of the product.
//
//	NODEFIT_TOOLS=$(scripts/install-tools.sh) go test -count=1 -tags e2e ./test/e2e
//
// The flags -seed and -rounds, given after the package, compare other random clusters with the
// real scheduler.
package e2e
