package registryclient

// A Type is a schema language.
type Type string

// The schema languages, as the registry spells them.
const (
	Avro     Type = "AVRO"
	JSON     Type = "JSON"
	Protobuf Type = "PROTOBUF"
)

// A Schema is a schema as the registry holds it. One that a [Client] returns
// is shared with its caches: do not change it.
type Schema struct {
	Type       Type // never empty in a reply; empty in a request means Avro
	Text       string
	References []Reference // the direct ones
	Metadata   *Metadata
	RuleSet    *RuleSet

	ID   int32  // 0 where the registry does not say, as by GUID
	GUID string // empty where the registry has no GUIDs

	// Provisional is true for an answer from a snapshot that the live registry
	// has not yet confirmed. Ask again later rather than keeping it for good.
	Provisional bool
}

// A Reference names a registered version that a schema uses.
type Reference struct {
	// Name is what the schema's text calls it: an Avro full name, a Protobuf
	// import path or a JSON Schema $ref.
	Name    string `json:"name"`
	Subject string `json:"subject"`
	Version int    `json:"version"`
}

// A Dependency is a reference with the schema that it names.
type Dependency struct {
	Reference
	Schema *Schema
}

// A Version is a schema's place in a subject.
type Version struct {
	Subject string
	Version int
	Deleted bool
	Schema
}

// Metadata is the descriptive half of a Confluent data contract.
type Metadata struct {
	Tags       map[string][]string `json:"tags,omitempty"`
	Properties map[string]string   `json:"properties,omitempty"`
	Sensitive  []string            `json:"sensitive,omitempty"`
}

// A RuleSet is the executable half of a Confluent data contract.
type RuleSet struct {
	DomainRules    []Rule `json:"domainRules,omitempty"`
	MigrationRules []Rule `json:"migrationRules,omitempty"`
	EncodingRules  []Rule `json:"encodingRules,omitempty"`
	EnableAt       string `json:"enableAt,omitempty"`
}

// A Rule is a check or transformation that a schema asks its clients to run.
type Rule struct {
	Name      string            `json:"name,omitempty"`
	Doc       string            `json:"doc,omitempty"`
	Kind      string            `json:"kind,omitempty"` // TRANSFORM or CONDITION
	Mode      string            `json:"mode,omitempty"` // WRITE, READ, WRITEREAD, UPGRADE, DOWNGRADE or UPDOWN
	Type      string            `json:"type,omitempty"` // such as ENCRYPT or CEL
	Tags      []string          `json:"tags,omitempty"`
	Params    map[string]string `json:"params,omitempty"`
	Expr      string            `json:"expr,omitempty"`
	OnSuccess string            `json:"onSuccess,omitempty"`
	OnFailure string            `json:"onFailure,omitempty"`
	Disabled  bool              `json:"disabled,omitempty"`
}
