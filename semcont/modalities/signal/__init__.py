"""Signals: time series and spectra, of one channel or many."""
