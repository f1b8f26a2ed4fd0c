package main

import (
	"fmt"
	"reflect"
)

// columns is a table row of 60 nullable columns.
type columns struct {
	C0  *string  `avro:"c0"`
	C1  *int64   `avro:"c1"`
	C2  *int32   `avro:"c2"`
	C3  *string  `avro:"c3"`
	C4  *float64 `avro:"c4"`
	C5  *bool    `avro:"c5"`
	C6  *string  `avro:"c6"`
	C7  *int64   `avro:"c7"`
	C8  *int32   `avro:"c8"`
	C9  *string  `avro:"c9"`
	C10 *float64 `avro:"c10"`
	C11 *bool    `avro:"c11"`
	C12 *string  `avro:"c12"`
	C13 *int64   `avro:"c13"`
	C14 *int32   `avro:"c14"`
	C15 *string  `avro:"c15"`
	C16 *float64 `avro:"c16"`
	C17 *bool    `avro:"c17"`
	C18 *string  `avro:"c18"`
	C19 *int64   `avro:"c19"`
	C20 *int32   `avro:"c20"`
	C21 *string  `avro:"c21"`
	C22 *float64 `avro:"c22"`
	C23 *bool    `avro:"c23"`
	C24 *string  `avro:"c24"`
	C25 *int64   `avro:"c25"`
	C26 *int32   `avro:"c26"`
	C27 *string  `avro:"c27"`
	C28 *float64 `avro:"c28"`
	C29 *bool    `avro:"c29"`
	C30 *string  `avro:"c30"`
	C31 *int64   `avro:"c31"`
	C32 *int32   `avro:"c32"`
	C33 *string  `avro:"c33"`
	C34 *float64 `avro:"c34"`
	C35 *bool    `avro:"c35"`
	C36 *string  `avro:"c36"`
	C37 *int64   `avro:"c37"`
	C38 *int32   `avro:"c38"`
	C39 *string  `avro:"c39"`
	C40 *float64 `avro:"c40"`
	C41 *bool    `avro:"c41"`
	C42 *string  `avro:"c42"`
	C43 *int64   `avro:"c43"`
	C44 *int32   `avro:"c44"`
	C45 *string  `avro:"c45"`
	C46 *float64 `avro:"c46"`
	C47 *bool    `avro:"c47"`
	C48 *string  `avro:"c48"`
	C49 *int64   `avro:"c49"`
	C50 *int32   `avro:"c50"`
	C51 *string  `avro:"c51"`
	C52 *float64 `avro:"c52"`
	C53 *bool    `avro:"c53"`
	C54 *string  `avro:"c54"`
	C55 *int64   `avro:"c55"`
	C56 *int32   `avro:"c56"`
	C57 *string  `avro:"c57"`
	C58 *float64 `avro:"c58"`
	C59 *bool    `avro:"c59"`
}

type source struct {
	Connector string `avro:"connector"`
	DB        string `avro:"db"`
	Table     string `avro:"table"`
	LSN       *int64 `avro:"lsn"`
}

type envelope struct {
	Before *columns `avro:"before"`
	After  *columns `avro:"after"`
	Source source   `avro:"source"`
	Op     string   `avro:"op"`
	TS     *int64   `avro:"ts_ms"`
}

// debezium is an update in which a quarter of the columns are null.
func debezium() shape[envelope] {
	var row columns
	var fields []string
	for i := range 60 {
		values := []any{new(fmt.Sprint("value-", i*7919)), new(int64(i) * 104729), new(int32(i)), new("active"), new(float64(i) / 3), new(true)}
		if i%4 != 3 {
			reflect.ValueOf(&row).Elem().Field(i).Set(reflect.ValueOf(values[i%6]))
		}
		fields = append(fields, fmt.Sprintf("c%d ['null','%s']", i, []string{"string", "long", "int", "string", "double", "boolean"}[i%6]))
	}
	return shape[envelope]{name: "Debezium, 60 nullable columns",
		schema: record("Envelope", "before ['null',"+record("Value", fields...)+"]", "after ['null','Value']",
			"source "+record("Source", "connector string", "db string", "table string", "lsn ['null','long']"), "op string", "ts_ms ['null','long']"),
		value: envelope{&row, &row, source{"postgresql", "shop", "customers", new(int64(24023128))}, "u", new(moment.UnixMilli())}}
}

// A keyChange reads two of an envelope's 124 leaves.
type keyChange struct {
	After *struct {
		C1 *int64 `avro:"c1"`
	} `avro:"after"`
	Op string `avro:"op"`
}

var keyChangeSchema = record("Envelope", "after ['null',"+record("Value", "c1 ['null','long']")+"]", "op string")
