// Package gensource gathers the schemas that the generator is to write types
// for, each after those that it refers to, and places the file that it makes.
package gensource

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/magicbyte/magicbyte/avro/avrogen"
	"github.com/magicbyte/magicbyte/internal/records"
	"github.com/magicbyte/magicbyte/internal/schemafile"
	"github.com/magicbyte/magicbyte/internal/textfile"
	"github.com/magicbyte/magicbyte/registryclient"
)

// Files reads Avro files, with the files beside them or in include that they refer to.
func Files(paths, include []string) (schemas []avrogen.Schema, err error) {
	for _, path := range paths {
		text, err := textfile.Read(textfile.Disk, path)
		if err != nil {
			return nil, err
		}
		// A file that does not load alone may use the others' types; if not, the generator says what it lacks.
		if file, err := schemafile.Load(path, include...); err == nil && file.Source.Type != registryclient.Avro || strings.EqualFold(filepath.Ext(path), ".proto") {
			return nil, fmt.Errorf("%s: gen takes only Avro schemas", path)
		} else if err == nil {
			for _, dep := range file.Source.Deps {
				schemas = append(schemas, avrogen.Schema{Name: dep.Name, Text: dep.Schema.Text})
			}
		}
		schemas = append(schemas, avrogen.Schema{Name: path, Text: text})
	}
	return schemas, nil
}

// Subject fetches a version of an Avro subject, with its references. Version 0 is the latest.
func Subject(ctx context.Context, c *registryclient.Client, subject string, version int) (schemas []avrogen.Schema, err error) {
	schema, err := records.Target{Subject: subject, Version: version}.Find(ctx, c)
	if err != nil {
		return nil, err
	}
	if schema.Type != registryclient.Avro {
		return nil, fmt.Errorf("subject %q is %s, and gen takes only Avro schemas; %w subject", subject, schema.Type, records.ErrTarget)
	}
	deps, err := c.Dependencies(ctx, schema.References)
	if err != nil {
		return nil, err
	}
	for _, dep := range deps {
		schemas = append(schemas, avrogen.Schema{Name: dep.Subject, Text: dep.Schema.Text, References: dep.Schema.References})
	}
	return append(schemas, avrogen.Schema{Name: subject, Text: schema.Text, References: schema.References}), nil
}
