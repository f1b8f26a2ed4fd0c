# One line of an order, as sold or refunded.
topic: commerce.purchase_line
owner: commerce data
compatibility: FULL_TRANSITIVE
upgrade: any

key:
  schema: purchase_line_key.avsc
null_key: false

value:
  schema: purchase_line.v2.avsc
  readers:
    revenue-report: readers/revenue_report.avsc

idempotency: [event_id]
event_time: event_time
money:
  unit_price_cents: cents

prohibited: [email, card_number, pan, phone]
