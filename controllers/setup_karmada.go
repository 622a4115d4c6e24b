package controllers

import "context"

func (w wiring) setupKarmada(context.Context) error { return nil }
