import csv

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jp_enterprise_query.japanese.names import (
    Name,
    legal_form_of,
    name_key,
    parse_name,
    read_legal_form,
    same_spelling,
)


@pytest.mark.parametrize(
    ("written", "form", "first", "core"),
    [
        ("株式会社　青葉", "株式会社", True, "青葉"),
        ("青葉㈱", "株式会社", False, "青葉"),
        ("（ 有 ）青葉", "有限会社", True, "青葉"),
        ("ｶ)ｱｵﾊﾞ", "株式会社", True, "アオバ"),
        ("ｱｵﾊﾞ(ｶ", "株式会社", False, "アオバ"),
        ("青葉株式會社", "株式会社", False, "青葉"),
        ("医療法人社団青葉会", "医療法人", True, "青葉会"),
        ("ＮＰＯ法人あおば", "特定非営利活動法人", True, "あおば"),
        ("あおば一般社団法人", "一般社団法人", False, "あおば"),
        ("カブシキガイシャキャノン", "株式会社", True, "キャノン"),
        ("青葉(株)大阪支店", "株式会社", False, "青葉大阪支店"),
        ("青葉株式会社労働組合", None, None, "青葉労働組合"),
        ("Aoba K.K.", "株式会社", None, "aoba"),
        ("AOBA Trading Co., Ltd.", None, None, "aobatrading"),
        ("Aoba, Inc.", None, None, "aoba"),
        ("Aoba Zinc", None, None, "aobazinc"),
        ("青葉(アメリカ)", None, None, "青葉アメリカ"),
        ("合同会社Ａ＆Ｂ・プラス＋", "合同会社", True, "a&bプラス+"),
    ],
)
def test_a_name_is_split_into_form_and_core(written, form, first, core):
    assert parse_name(written) == Name(form, first, core)
    assert legal_form_of(written) == form


@pytest.mark.parametrize(
    "spellings",
    [
        ["キヤノン株式会社", "ｷｬﾉﾝ(ｶ", "きゃのん"],
        ["㈱髙島屋", "高島屋"],
        ["青葉・コンピューター", "青葉コンピュータ株式会社"],
        ["センター青葉", "センタ 青葉"],
    ],
)
def test_spellings_of_one_name_share_a_key(spellings):
    assert len(set(map(name_key, spellings))) == 1


def test_different_names_have_different_keys():
    names = ["青葉", "第一青葉", "第二青葉", "青葉ホールディングス", "青葉ビル", "青葉ビール"]
    assert len(set(map(name_key, names))) == len(names)


@pytest.mark.parametrize("written", ["", "株式会社", "㈱ ・", "Co., Ltd."])
def test_a_form_alone_has_no_key(written):
    assert name_key(written) == ""


@pytest.mark.parametrize(
    "typed", ["株式会社", "㈱", "株", "株式", "ｶ)", "K.K.", "かぶしきがいしゃ"]
)
def test_a_form_is_read_however_it_is_typed(typed):
    assert read_legal_form(typed) == "株式会社"


@pytest.mark.parametrize("typed", ["", "会社", "株式会社青葉", "Inc."])
def test_other_text_names_no_form(typed):
    assert read_legal_form(typed) is None


def test_only_width_and_spacing_leave_a_spelling_the_same():
    assert same_spelling("株式会社　ＡＢ−Ｃ", "株式会社AB-C")
    assert not same_spelling("髙島屋", "高島屋")
    assert not same_spelling("ABC", "Abc")


@given(st.lists(st.sampled_from(["株式会社", "㈱", "労働組合", "ｶ)", "青葉", " ", "K.K.", "("])))
def test_the_quick_reading_of_a_form_agrees_with_the_full_one(parts):
    written = "".join(parts).replace("労働組合 ", "")
    assert legal_form_of(written) == parse_name(written).legal_form


@pytest.mark.realdata
def test_forms_agree_with_the_registers_kinds(real_data):
    kinds = {"301": "株式会社", "302": "有限会社", "303": "合名会社", "305": "合同会社"}
    with open(real_data / "nta/31_tottori_all_20260731.csv", encoding="cp932", newline="") as file:
        rows = [row for row in csv.reader(file) if row[8] in kinds]
    assert [row[6] for row in rows if legal_form_of(row[6]) != kinds[row[8]]] == []
