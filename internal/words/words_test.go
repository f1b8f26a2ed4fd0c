package words_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/magicbyte/magicbyte/internal/words"
)

func TestFindMatchesWholeWordsInAnySpelling(t *testing.T) {
	list := words.NewList("email", "card_number", "PAN", "ssn", "address", "identity")
	for term, names := range map[string][]string{
		"email":       {"email", "EMAIL", "customerEmail", "e_mail", "eMail", "E-Mail", "email2", "emails", "user email hash", "CUSTOMER_EMAIL_ADDR", "\xffemail"},
		"card_number": {"cardNumber", "cardnumber", "CARD-NUMBER", "credit_card_number", "card.number", "CardNumbers"},
		"PAN":         {"pan", "maskedPAN", "PANHash", "pan4"},
		"ssn":         {"userSSN", "SSNs"},
		"address":     {"addresses"},
		"identity":    {"identities"},
		"":            {"company", "panel", "span", "japan_id", "expand", "card", "number", "number_card", "discard_number", "mail", "", "_", "a\xff"},
	} {
		for _, name := range names {
			assert.Equal(t, term, list.Find("", name), name)
		}
	}
}

func TestFindLetsATermBeginInTheParent(t *testing.T) {
	list := words.NewList("card_number", "email")
	assert.Equal(t, "card_number", list.Find("payment.card", "number"))
	assert.Empty(t, list.Find("email", "verified"), "the parent's own match is the parent's")
}

func TestFindTakesALongName(t *testing.T) {
	assert.Equal(t, "pan", words.NewList("pan").Find("", strings.Repeat("a_", 100_000)+"pan"))
}

func TestNearest(t *testing.T) {
	known := []string{"compatibility", "owner", "topic", "event_time"}
	for name, want := range map[string]string{"compatibilitx": "compatibility", "onwer": "owner", "topics": "topic", "EventTime": "event_time", "colour": "", "": ""} {
		assert.Equal(t, want, words.Nearest(name, known), name)
	}
}
