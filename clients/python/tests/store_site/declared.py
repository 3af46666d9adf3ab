"""An API whose fields and filters are declared as if ids were plain."""

import django_filters
from rest_framework import serializers, viewsets
from store.models import Article, Customer, Order

from pgmuid.django_filters import MuidFilter
from pgmuid.django_filters.public import PublicFilterBackend, PublicRestFilterSet
from pgmuid.rest_framework import MuidField
from pgmuid.rest_framework.public import PublicLookupMixin, PublicModelSerializer


class NamedCustomer(serializers.PrimaryKeyRelatedField):
    def get_queryset(self):
        return Customer.objects.exclude(name="c")


class Buyer(serializers.ModelSerializer):
    class Meta:
        model = Customer
        fields = ["id", "name", "order_set"]


class Payer(serializers.Serializer):
    id = serializers.CharField()


class DeclaredOrder(PublicModelSerializer):
    key = MuidField(source="pk", read_only=True)
    customer = NamedCustomer()
    customer_id = serializers.CharField(required=False)
    articles = serializers.PrimaryKeyRelatedField(
        many=True, queryset=Article.objects.all(), required=False
    )
    dotted = serializers.ReadOnlyField(source="customer.id")
    slug = serializers.SlugRelatedField("id", source="customer", read_only=True)
    by_name = serializers.SlugRelatedField(
        "name", source="customer", queryset=Customer.objects.all(), required=False
    )
    url = serializers.HyperlinkedIdentityField("order-detail")
    link = serializers.HyperlinkedRelatedField(
        "customer-detail",
        source="customer",
        queryset=Customer.objects.all(),
        required=False,
    )
    profile = serializers.HyperlinkedRelatedField(
        "profile",
        source="customer",
        lookup_url_kwarg="id",
        queryset=Customer.objects.all(),
        required=False,
    )
    name = serializers.StringRelatedField(source="customer")
    names = serializers.StringRelatedField(source="articles", many=True)
    title = serializers.CharField(source="__str__", read_only=True)
    computed = serializers.SerializerMethodField()
    buyer = Buyer(source="customer", read_only=True)
    payer = Payer(source="customer", read_only=True)

    class Meta:
        model = Order
        fields = "__all__"

    def __init__(self, *args, **kwargs):
        super().__init__(*args, **kwargs)
        self.fields["late"] = serializers.ReadOnlyField(source="customer_id")

    def get_computed(self, order) -> dict:
        return {"files": [f"invoice_{order.pk}.pdf"], "of": order.customer_id}


class AnyOf(django_filters.BaseInFilter, django_filters.CharFilter):
    pass


class DeclaredFilters(PublicRestFilterSet):
    text = django_filters.CharFilter("customer_id")
    muid = MuidFilter("customer__id")
    among = AnyOf("customer")
    choice = django_filters.ModelChoiceFilter(
        "customer", queryset=Customer.objects.all()
    )
    choices = django_filters.ModelMultipleChoiceFilter(
        "customer", queryset=Customer.objects.all()
    )
    customer = django_filters.CharFilter(method="of_customer")

    class Meta:
        model = Order
        fields = []

    def of_customer(self, queryset, name, value):
        return queryset.filter(customer=value)


class DeclaredOrders(PublicLookupMixin, viewsets.ModelViewSet):
    queryset = Order.objects.order_by("pk")
    serializer_class = DeclaredOrder
    filter_backends = [PublicFilterBackend]
    filterset_class = DeclaredFilters
