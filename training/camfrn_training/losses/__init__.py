"""The losses. Equation numbers are those of the CAM-FRN paper."""
