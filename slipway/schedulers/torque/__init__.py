"""Torque, with or without Moab or Maui."""
