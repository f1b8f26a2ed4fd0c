package registryclient

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// A document is a schema as requests and replies spell it. Empty fields are
// left out, since Redpanda refuses nulls.
type document struct {
	Subject    string      `json:"subject,omitempty"`
	Version    int         `json:"version,omitempty"`
	ID         int32       `json:"id,omitempty"`
	GUID       string      `json:"guid,omitempty"`
	Deleted    bool        `json:"deleted,omitempty"`
	Type       Type        `json:"schemaType,omitempty"`
	References []Reference `json:"references,omitempty"`
	Metadata   *Metadata   `json:"metadata,omitempty"`
	RuleSet    *RuleSet    `json:"ruleSet,omitempty"`
	Text       string      `json:"schema"`
}

// documentOf returns s as a request carries it.
func documentOf(s Schema) document {
	d := document{Text: s.Text, References: slices.Clone(s.References), Metadata: s.Metadata, RuleSet: s.RuleSet}
	if s.Type != Avro {
		d.Type = s.Type
	}
	return d
}

func (d document) hasText() bool { return strings.TrimSpace(d.Text) != "" }

func (d document) hasID() bool { return d.ID > 0 }

func (d document) hasTextAndID() bool { return d.hasText() && d.hasID() }

// digest tells one request's schema from another's. Snapshots store it.
func (d document) digest() string {
	text, _ := json.Marshal(d) // strings, numbers and their collections cannot fail
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:])
}

func (d document) schema() Schema {
	return Schema{
		Type: cmp.Or(d.Type, Avro), Text: d.Text, References: d.References, Metadata: d.Metadata, RuleSet: d.RuleSet,
		ID: d.ID, GUID: strings.ToLower(d.GUID),
	}
}

// completed fills in from a look-up what some registries leave out of its reply.
func (d document) completed(sent document) document {
	d.Type, d.Text = cmp.Or(d.Type, sent.Type), cmp.Or(d.Text, sent.Text)
	if len(d.References) == 0 {
		d.References = sent.References
	}
	return d
}

// version returns a reply as seen from the context home.
func (d document) version(home schemaContext) Version {
	v := Version{Subject: home.shorten(d.Subject), Version: d.Version, Deleted: d.Deleted, Schema: d.schema()}
	// A bare reference is in its referrer's context.
	if context := home.of(d.Subject); context != home {
		v.References = slices.Clone(v.References)
		for i := range v.References {
			v.References[i].Subject = context.qualify(v.References[i].Subject)
		}
	}
	return v
}

// answerFor returns a reply about subject. Confluent's registry looks in other
// contexts for a bare name, but an id from there would name another schema here.
func (c *Client) answerFor(subject string, d document) (*answer, error) {
	asked := c.context.of(subject)
	if found := asked.of(d.Subject); found != asked {
		return nil, fmt.Errorf("%w in schema context %q, only in %q; end the URL with /contexts/%s to use that", ErrNotRegistered, asked, found, found)
	}
	d.Subject = subject
	return &answer{Version: d.version(c.context)}, nil
}
