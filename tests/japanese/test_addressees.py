from jp_enterprise_query.japanese.name_variants import other_names


def test_a_former_name_may_have_a_space_before_its_closing_bracket():
    assert other_names("青葉(旧 若葉株式会社 )") == ["青葉", "若葉株式会社"]
