# store/ninja_api.py
from typing import Annotated

from django.shortcuts import get_object_or_404
from ninja import ModelSchema, NinjaAPI
from ninja.pagination import CursorPagination, paginate

from pgmuid.pydantic import PublicInput

from .models import Customer, Order

api = NinjaAPI()


class OrderSchema(ModelSchema):
    class Meta:
        model = Order
        fields = ["id", "customer", "articles"]


class NewOrder(ModelSchema):
    class Meta:
        model = Order
        fields = ["customer"]


@api.post("/orders", response=OrderSchema)
def create(request, order: NewOrder):
    return get_object_or_404(Customer, id=order.customer).order_set.create()


@api.get("/orders/{id}", response=OrderSchema)
def read(request, id: Annotated[str, PublicInput(Order.id_kind)]):
    return get_object_or_404(Order, id=id)


@api.get("/orders", response=list[OrderSchema])
@paginate(CursorPagination, page_size=2)
def page(request):
    return Order.objects.all()
