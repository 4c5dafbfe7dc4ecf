# Turns "kubectl nodefit diagnose -o json" into one ticket for each root cause above info:
# {key, title, body}. The key is the same from run to run while the problem lasts.

# The body is an indented code block, in which nothing from the cluster can be a link or a mention.
def one_line: gsub("[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}]"; " ");
def as_code: map(if . == "" then . else "    " + one_line end);

# Whole lines only: half of a command could do harm.
def within($size):
  reduce .[] as $line ({lines: [], size: 0};
    .size += ($line | length) + 1
    | if .size <= $size then .lines += [$line] else . end)
  | .lines + if .size > $size then ["", "The rest is left out for length."] else [] end;

def finding_lines:
  "\(.severity), \(.confidence): \(.summary) [\(.rule)]",
  (.evidence[] | "  - \(.)"),
  (.table // empty | (.columns, .rows[]) | "    \(join(" | "))"),
  "";

def fix_lines:
  "\(if .kind == "mitigation" then "For now" else "Fix" end): \(.summary)",
  ((.manual[]?, (.file // empty | split("\n")[]), .commands[], .caveats[]?) | "  \(.)"),
  (select(.restartsPods > 0) | "  Pods restarted: \(.restartsPods)"),
  "  Simulation: \(.simulation)\(if .outcome then ", \(.outcome)" else "" end)",
  "";

def distinct: reduce .[] as $item ([]; if index([$item]) then . else . + [$item] end);

# A pod that is known only from a message has no name.
def subject: .subjects[0] | [.namespace // empty, .name // empty] | join("/") | if test("^$|[(]") then "" else " (\(.))" end;

([.source.name, .source.capturedAt // empty] | join(" at ")) as $source
| [.gaps[]? | "Not checked: \(.input) (\(.reason))"] as $gaps
| (reduce .findings[] as $finding ({}; .[$finding.rootCause] += [$finding])) as $chains
| .findings[]
| select(.id == .rootCause and .severity != "info")
| {
    key: .id,
    title: (.title + subject | one_line | .[:250]),
    body: (
      [
        "Source: \($source)", "Key: \(.id)", $gaps[], "",
        finding_lines,
        ([$chains[.id][].fixes[] | select(.simulation != "failed")] | .[:20] | distinct[] | fix_lines),
        ($chains[.id][1:][] | "Leads to:", finding_lines)
      ]
      | as_code | within(65000) | join("\n")
    )
  }
