package avro

import "github.com/magicbyte/magicbyte/avro/internal/schema"

// dependencies finds named types in a schema's dependencies, the nearest first.
// It goes no deeper than it must, so a long chain of them costs each link little.
type dependencies struct {
	names schema.Names
	next  []*Schema // the nearest that are not in names yet
	seen  map[*Schema]bool
}

func (d *dependencies) find(name string) *schema.Node {
	for d.names[name] == nil && len(d.next) > 0 {
		d.widen()
	}
	return d.names[name]
}

func (d *dependencies) widen() {
	if d.names == nil {
		d.names, d.seen = schema.Names{}, map[*Schema]bool{}
	}
	level := d.next
	d.next = nil
	for _, dep := range level { // a type's own schema outranks a copy inside another
		if name := dep.root.Name; name != "" {
			d.add(name, dep.root)
		}
	}
	for _, dep := range level {
		if d.seen[dep] {
			continue
		}
		d.seen[dep], d.next = true, append(d.next, dep.deps...)
		for name, n := range dep.names {
			d.add(name, n)
		}
	}
}

func (d *dependencies) add(name string, n *schema.Node) {
	if d.names[name] == nil {
		d.names[name] = n
	}
}
