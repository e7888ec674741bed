"""The error raised for weather that cannot be used."""


class WeatherError(ValueError):
    """A weather file, climate or scenario cannot be used. The message gives cause and remedy."""
