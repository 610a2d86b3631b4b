"""The pictures that semcont draws itself: shapes, faces and glasses."""
