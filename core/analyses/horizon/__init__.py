"""How far ahead do recent data help to forecast? Answered from each place's own track record."""
