package main

var streamRows []func() []row
