package contract

import (
	"regexp"

	"github.com/magicbyte/magicbyte/contract/internal/yamlfile"
	"github.com/magicbyte/magicbyte/internal/evolution"
	"github.com/magicbyte/magicbyte/internal/levels"
	"github.com/magicbyte/magicbyte/internal/words"
	"github.com/magicbyte/magicbyte/registryclient"
	"github.com/magicbyte/magicbyte/serde"
)

// fileVersion is the version of the file format, which a file need not state.
const fileVersion = 1

var (
	topicName = regexp.MustCompile(`^[a-zA-Z0-9._-]{1,249}$`)
	// runTogether matches a list or a pattern. "card number" is one name, but "email card_number" has lost a comma.
	runTogether = regexp.MustCompile(`[,;|*]| - |\s.*_|_.*\s`)
	strategies  = map[string]serde.SubjectStrategy{
		"topic-name": serde.TopicName, "record-name": serde.RecordName, "topic-record-name": serde.TopicRecordName,
	}
)

// parse reads a contract's text, but none of the files that it names.
func parse(name, text string) (*Contract, error) {
	c := &Contract{path: name, level: registryclient.FullTransitive}
	return c, yamlfile.Read(name, text, c.read)
}

func (c *Contract) read(root yamlfile.Value) {
	root.Fields("{topic: orders, value: {schema: order.avsc}}", yamlfile.Keys{
		"version": func(v yamlfile.Value) {
			if n := v.Number(); n > fileVersion {
				v.Failf("version is that of the file format, and this magicbyte reads only %d; upgrade it, or remove the line", fileVersion)
			}
		},
		"topic": func(v yamlfile.Value) {
			if c.topic = v.Text(); c.topic != "" && !topicName.MatchString(c.topic) {
				v.Failf("a topic's name is at most 249 letters, digits, dots, dashes and underscores")
			}
		},
		"owner":         func(v yamlfile.Value) { c.owner = v.Note() },
		"compatibility": func(v yamlfile.Value) { c.level = yamlfile.OneOf(v, levels.All[registryclient.Level]()...) },
		"upgrade":       func(v yamlfile.Value) { c.upgrade = yamlfile.OneOf(v, ConsumersFirst, ProducersFirst, AnyOrder) },
		"key":           func(v yamlfile.Value) { c.key = readSide(v, true) },
		"value":         func(v yamlfile.Value) { c.value = readSide(v, false) },
		"null_key":      func(v yamlfile.Value) { c.nullKey = v.Bool() },
		"prohibited":    func(v yamlfile.Value) { c.prohibited = readNames(v) },
		"exempt":        func(v yamlfile.Value) { c.exempt = readNames(v) },
		"idempotency":   func(v yamlfile.Value) { c.idempotency = readNames(v) },
		"event_time":    func(v yamlfile.Value) { c.eventTime = v.Text() },
		"money": func(v yamlfile.Value) {
			for field, unit := range v.Entries("{unit_price_cents: cents}") {
				c.money = append(c.money, named{field.Text(), unit.Text()})
			}
		},
	}, "topic", "value")
}

// readNames refuses several names run together, which would match nothing and so pass everything.
func readNames(list yamlfile.Value) []string {
	var names []string
	for _, v := range list.Items() {
		name := v.Text()
		if name != "" && (runTogether.MatchString(name) || words.Fold(name) == "") {
			v.Failf("%.60q is not one name; write a list of plain names, as in [email, card_number]", name)
		}
		names = append(names, name)
	}
	return names
}

func readSide(v yamlfile.Value, isKey bool) *side {
	s := &side{isKey: isKey, strategy: serde.TopicName, accept: map[string][]Rule{}}
	v.Fields("{schema: order.avsc}", yamlfile.Keys{
		"schema":  func(v yamlfile.Value) { s.path = v.Text() },
		"message": func(v yamlfile.Value) { s.message = v.Text() },
		"strategy": func(v yamlfile.Value) {
			s.strategy = strategies[yamlfile.OneOf(v, "topic-name", "record-name", "topic-record-name")]
		},
		"references": s.readReferences,
		"readers": func(v yamlfile.Value) {
			for name, file := range v.Entries("{finance: readers/finance.avsc}") {
				s.readers = append(s.readers, reader{name: name.Text(), path: file.Text()})
			}
		},
		"accept": func(v yamlfile.Value) {
			for field, rules := range v.Entries("{amount_cents: rename}") {
				for _, rule := range rules.OneOrMore() {
					s.accept[field.Text()] = append(s.accept[field.Text()], yamlfile.OneOf(rule, evolution.Acceptable...))
				}
			}
		},
	}, "schema")
	return s
}

func (s *side) readReferences(list yamlfile.Value) {
	seen := map[string]bool{}
	for _, v := range list.Items() {
		var ref reference
		v.Fields("{name: com.example.Money, schema: money.avsc}", yamlfile.Keys{
			"name":    func(v yamlfile.Value) { ref.name = v.Text() },
			"schema":  func(v yamlfile.Value) { ref.path = v.Text() },
			"subject": func(v yamlfile.Value) { ref.subject = v.Text() },
			"version": func(v yamlfile.Value) { ref.version = v.Number() },
		}, "name")
		if seen[ref.name] && ref.name != "" {
			v.Failf("the reference %.60q is given twice; keep one", ref.name)
		}
		seen[ref.name], s.references = true, append(s.references, ref)
	}
}
