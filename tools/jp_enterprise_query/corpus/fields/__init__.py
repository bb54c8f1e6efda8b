"""The types that a field may have. Each is a class, and `TYPES` names them for schema.yaml."""

from jp_enterprise_query.corpus.fields import categories, dates, industries, numbers, places, texts
from jp_enterprise_query.corpus.fields.field import Field

TYPES: dict[str, type[Field]] = {
    "text": texts.Text,
    "list": texts.List,
    "phone": texts.Phone,
    "website": texts.Website,
    "postal_code": texts.PostalCode,
    "number": texts.CorporateNumber,
    "securities_code": texts.SecuritiesCode,
    "category": categories.Category,
    "industry": industries.Industry,
    "legal_form": categories.LegalForm,
    "tags": categories.Tags,
    "flag": categories.Flag,
    "mark": categories.Mark,
    "count": numbers.Count,
    "yen": numbers.Yen,
    "score": numbers.Score,
    "month": numbers.Month,
    "date": dates.Date,
    "closure": dates.Closure,
    # A record has one field of each of these.
    "key": texts.Key,
    "main_industry": industries.MainIndustry,
    "jsic": industries.Jsic,
    "sector": industries.Sector,
    "founding": dates.Founding,
    "name": texts.Name,
    "body": texts.Body,
    "prefecture": places.Prefecture,
    "city": places.City,
    "address": places.Address,
}
