//! Every rule of lint and of fuzz. Scripts depend on the ids; `docs/lint.md` gives each rule's source.

use crate::api::{Finding, Severity, Tool};
use crate::text::clip;

pub struct LintRule {
    pub id: &'static str,
    pub severity: Severity,
    pub fix: &'static str,
}

impl LintRule {
    pub fn finding(&self, message: &str) -> Finding {
        let (rule, message, fix) = (self.id.into(), clip(message, 1000).into(), self.fix.into());
        let (severity, place) = (self.severity, String::new());
        Finding { rule, severity, tool: None, origin: None, page: None, frame: None, place, message, fix }
    }

    pub fn finding_in(&self, tool: &Tool, place: &str, message: &str) -> Finding {
        // A tool that was read from a file has no origin, page or frame.
        let known = |text: &String| Some(text.clone()).filter(|text| !text.is_empty());
        Finding {
            tool: Some(tool.definition.name.clone()),
            origin: known(&tool.origin),
            page: known(&tool.page),
            frame: known(&tool.frame),
            place: clip(place, 500).into(),
            ..self.finding(message)
        }
    }
}

macro_rules! rules {
    ($($name:ident $id:literal $severity:ident $fix:literal)*) => {
        $(pub const $name: &LintRule = &LintRule { id: $id, severity: Severity::$severity, fix: $fix };)*
        pub const ALL: &[&LintRule] = &[$($name),*];
    };
}

rules! {
    INVALID_NAME "invalid-name" Error
        "Use 1 to 128 letters, digits, underscores, hyphens and dots."
    DUPLICATE_NAME "duplicate-name" Error
        "Rename one of them: the browser keeps only the first."
    MISSING_DESCRIPTION "missing-description" Error
        "Say what the tool does and what it returns."
    LONG_NAME "long-name" Warning
        "Shorten the name, and leave the detail to the description."
    LONG_DESCRIPTION "long-description" Warning
        "Keep what an agent needs in order to choose and to call; move the rest into results and errors."
    INVALID_SCHEMA "invalid-schema" Error
        "Correct the schema, so that callers can check values against it."
    COSTLY_SCHEMA "costly-schema" Error
        "Simplify the schema, or split the tool."
    SCHEMA_NOT_OBJECT "schema-not-object" Error
        "Give {\"type\": \"object\", \"properties\": {…}}, with one property for each parameter."
    UNCONVERTED_SCHEMA "unconverted-schema" Error
        "Convert it to JSON Schema first, as z.toJSONSchema(schema) does for Zod."
    UNKNOWN_REQUIRED "unknown-required" Error
        "Define it under properties, or correct its name in required."
    INVALID_DEFAULT "invalid-default" Warning
        "Change the default or the schema, so that they agree."
    UNDESCRIBED_PARAMETER "undescribed-parameter" Warning
        "Add a description (on a form's field, toolparamdescription) with its meaning, unit and format."
    MISSPELT_KEYWORD "misspelt-keyword" Warning
        "Correct the keyword, or start its name with x- if it is one of your own."
    MISSPELT_ANNOTATION "misspelt-annotation" Warning
        "Spell the hint exactly, and give it true or false."
    SIMILAR_TOOLS "similar-tools" Warning
        "Merge the two, or say in each description when it is the one to use."
    TOO_MANY_TOOLS "too-many-tools" Warning
        "Merge related tools, and register each only while it can be used."
    FAULTY_FORM "faulty-form" Warning
        "Give the form a toolname and a tooldescription, and each field a name and a toolparamdescription."
    CONTROLLED_FIELD "controlled-field" Warning
        "Use defaultChecked in place of checked, and read the field from FormData on submit."
    MISPLACED_SCHEMA "misplaced-schema" Error
        "Rename the key to inputSchema."
    REJECTED_REGISTRATION "rejected-registration" Error
        "Correct the call to registerTool."

    HIDDEN_CHARACTERS "hidden-characters" Error
        "Retype the text without them, and find out where they came from."
    PROMPT_INJECTION "prompt-injection" Warning
        "Remove it. Describe the tool, and leave the agent's instructions to its user."
    AGENT_INSTRUCTIONS "agent-instructions" Warning
        "Say what the tool does and when it helps, without giving the agent orders."
    SENSITIVE_PARAMETER "sensitive-parameter" Warning
        "Have the person enter it in the page, or use the session that they already have."
    SENSITIVE_AUTOSUBMIT "sensitive-autosubmit" Error
        "Remove toolautosubmit, so that a person reviews the form and submits it."
    CHANGED_DEFINITION "changed-definition" Warning
        "Keep one definition under one name. Put changing data in results, and give new behaviour a new name."

    ACCEPTED_INVALID_INPUT "accepted-invalid-input" Warning
        "Check the input in execute, and throw an error that says what to change."
    EMPTY_RESULT "empty-result" Warning
        "Return plain JSON or a sentence that says what happened."
    LARGE_RESULT "large-result" Warning
        "Return fewer fields, or a page of results at a time."
    SLOW_TOOL "slow-tool" Warning
        "Return sooner, or say in the description how long it takes."
    READ_ONLY_WRITE "read-only-write" Warning
        "Remove readOnlyHint, or move the change into a tool of its own. Agents call a read-only tool without asking."

    MCP_NAME "mcp-name" Warning
        "Use only letters, digits, underscores and hyphens, and keep the name short."
    MCP_SCHEMA "mcp-schema" Warning
        "Put a plain object at the root, give each array its items, and name properties with a-z, 0-9, _, . and - alone."
    CHATGPT_DROPPED "chatgpt-dropped" Info
        "Register the tools that matter most with registerTool, in the main frame."
    NOMAD_DROPPED "nomad-dropped" Info
        "Register the tools that matter most in the main frame, within Nomad's limits."
    NOMAD_CUT "nomad-cut" Info
        "Shorten it, with what matters most first."

    CRASH "crash" Error
        "Handle this input, or narrow the schema. To refuse it, throw an error that says what to change."
    HANG "hang" Error
        "Settle on every path, give each request a time limit, or say in the description how long the tool takes."
    INVALID_RESULT "invalid-result" Error
        "Return what outputSchema describes, or correct the schema."
    UNHELPFUL_ERROR "unhelpful-error" Warning
        "Check the input first, and throw an error that names the parameter and says what would do."
}
