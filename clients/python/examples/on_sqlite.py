from orm import Base, Customer
from sqlalchemy import create_engine
from sqlalchemy.orm import Session

import pgmuid

engine = create_engine("sqlite://")
Base.metadata.create_all(engine)
with Session(engine) as session:
    session.add(customer := Customer())
    session.commit()
    assert pgmuid.is_valid(customer.id)
engine.dispose()
