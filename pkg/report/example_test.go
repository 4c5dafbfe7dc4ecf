package report_test

import (
	"encoding/json"
	"fmt"
	"log"
	"os"

	"github.com/nodefit/kubectl-nodefit/pkg/report"
)

// A saved "diagnose -o json" can be read back, and written in another form.
func ExampleDiagnosis_WriteMarkdown() {
	saved := `{
	  "source": {"name": "prod"},
	  "verdict": {"headline": "2 pods of shop/web Pending."},
	  "findings": [{
	    "id": "host-port-taken-5c1e09ab", "rootCause": "host-port-taken-5c1e09ab", "severity": "critical", "confidence": "certain",
	    "title": "Host port 80 is taken", "summary": "2 pods of shop/web need host port 80"
	  }]
	}`
	var diagnosis report.Diagnosis
	if err := json.Unmarshal([]byte(saved), &diagnosis); err != nil {
		log.Fatal(err)
	}
	if err := diagnosis.WriteMarkdown(os.Stdout, report.MarkdownOptions{}); err != nil {
		log.Fatal(err)
	}
	// Output:
	// ## CRITICAL: 2 pods of `shop/web` Pending.
	//
	// Source: prod.
	//
	// ### Host port 80 is taken
	//
	// 2 pods of `shop/web` need host port 80.
	//
	// Critical, certain: `host-port-taken-5c1e09ab`
}

func ExampleSeverity_AtLeast() {
	fmt.Println(report.Critical.AtLeast(report.Warning), report.Info.AtLeast(report.Warning))
	// Output: true false
}
